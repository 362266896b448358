import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { inject } from "vitest";
import { packagePath } from "../../harness/support/paths.js";

/** Runs a program as from a user's shell, without what npm and vitest have put in the environment. */
export async function shell(cwd, [program, ...args], env = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(VITEST|NODE_ENV$|npm_(command|lifecycle|package|config_local_prefix))/.test(name),
  );
  const child = spawn(program, args, { cwd, env: { ...Object.fromEntries(inherited), ...env }, stdio: "pipe" });
  const result = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (result[name] += chunk));
  child.stdin.end();
  const [status] = await once(child, "close");
  return { status, ...result };
}

/** Gives the standard output of a command that must work. */
export async function succeed(cwd, command, env = {}) {
  const { status, stdout, stderr } = await shell(cwd, command, env);
  if (status !== 0) throw new Error(`${command.join(" ")} exited with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/** Copies the checkout as it stands, without what git ignores. */
export async function copyCheckout(folder) {
  const listing = await succeed(packagePath(), ["git", "ls-files", "-z", "-co", "--exclude-standard"]);
  for (const file of listing.split("\0")) {
    if (file && existsSync(packagePath(file))) cpSync(packagePath(file), join(folder, file));
  }
}

/** The path of a tarball packed from a copy of the checkout, with a stale file in its dist/. A run packs it once. */
export async function packCheckout() {
  const tarball = join(inject("runFolder"), "pullrig.tgz");
  if (existsSync(tarball)) return tarball;
  const copy = mkdtempSync(join(inject("runFolder"), "checkout-"));
  await copyCheckout(copy);
  symlinkSync(packagePath("node_modules"), join(copy, "node_modules"));
  mkdirSync(join(copy, "dist/harness"), { recursive: true });
  writeFileSync(join(copy, "dist/harness/stale.js"), "");
  renameSync(await pack(copy), tarball);
  return tarball;
}

/** Runs `npm pack` in this folder, and gives the tarball's path. */
export async function pack(folder) {
  const [{ filename }] = JSON.parse(await succeed(folder, ["npm", "pack", "--json"]));
  return join(folder, filename);
}

/** The environment in which `node`, and so npm, means this one. */
export const usingNode = (node) => ({ PATH: `${dirname(node)}${delimiter}${process.env.PATH}` });

export const installInEmptyProject = (folder, ...sources) => installWithNode(process.execPath, folder, sources);

/** npm goes by the Node that runs it when it chooses a version. */
export async function installWithNode(node, folder, sources) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  const install = ["npm", "install", "--save-dev", "--prefer-offline", "--no-audit", "--no-fund"];
  await succeed(folder, [...install, ...sources], usingNode(node));
}

/** Checks these files of a project strictly, with the types of its libraries. */
export function checkTypes(folder, files, module = "nodenext", resolution = module) {
  const tsc = [process.execPath, packagePath("node_modules/typescript/bin/tsc"), "--noEmit", "--strict"];
  return shell(folder, [...tsc, "--target", "es2023", "--module", module, "--moduleResolution", resolution, ...files]);
}

/** The tags of the images that the copy of pullrig in this folder would use. */
export async function imageTags(root) {
  const script = `
    import { allImageSpecs, planImage } from "./dist/harness/engine/images/recipes.js";
    const settings = { base: { kind: "bootstrap" }, architecture: "amd64" };
    for (const spec of allImageSpecs) console.log(planImage(spec, settings).tag);`;
  return (await succeed(root, [process.execPath, "--input-type=module", "-e", script])).trim().split("\n");
}

/** One quick cell whose file imports a helper from its folder. */
export const oneBuiltInCell = ["field/no-proxy/unlisted.scenario.ts", "--containerd", "1.7"];
