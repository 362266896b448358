// Compiles the source to dist/, and bundles the programs that run in the lab's containers
// and in the HTML report. With --package it also writes the types, and removes what no source accounts for.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

const root = fileURLToPath(new URL("..", import.meta.url));
const reportPage = "harness/report/html/browser/";

// Another run may be loading dist/ at this moment.
function replaceFile(path, contents) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}

/** The licence of each package that the bundles took one of these files from. */
export function licensesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const cwd = join(root, folder);
    const { name, version, license } = JSON.parse(readFileSync(join(cwd, "package.json"), "utf8"));
    const files = globSync("{licen[cs]e,notice}*", { cwd, absolute: true, caseSensitiveMatch: false });
    return [`${name} ${version} (${license})`, ...files.sort().map((file) => readFileSync(file, "utf8"))].join("\n\n");
  });
  return [...new Set(notices)].join(`\n${"-".repeat(80)}\n`);
}

/** Gives the paths that it wrote. */
async function compile() {
  const common = { absWorkingDir: root, platform: "node", target: "node20.19", write: false, metafile: true };
  const services = globSync("harness/services/*/main.ts", { cwd: root });
  const ignore = ["**/*.test.ts", "**/testing/**", `${reportPage}**`];
  const modules = globSync("{harness,proxy,bench,scripts}/**/*.ts", { cwd: root, ignore });
  const builds = await Promise.all([
    build({ ...common, entryPoints: modules, format: "esm", outdir: "dist", outbase: "." }),
    build({
      ...common,
      entryPoints: services,
      bundle: true,
      // A bundle names its inputs, and its bytes decide an image's tag. So a linked node_modules must not show.
      preserveSymlinks: true,
      format: "cjs",
      outdir: "dist/bundles",
      outbase: "harness/services",
      entryNames: "[dir]",
      outExtension: { ".js": ".cjs" },
    }),
    build({
      ...common,
      entryPoints: [`${reportPage}main.ts`, `${reportPage}style.css`],
      bundle: true,
      minify: true,
      platform: "browser",
      target: "es2023",
      outdir: "dist/report-page",
    }),
  ]);
  const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const licenses = { path: join(root, "dist/LICENSES.txt"), contents: licensesOf(inputs) };
  const outputs = [...builds.flatMap((result) => result.outputFiles), licenses];
  for (const { path, contents } of outputs) replaceFile(path, contents);
  return outputs.map(({ path }) => path);
}

/** TypeScript lets a CommonJS file import only CommonJS types, so each entry gets a twin that points at the real ones. */
async function writeCommonJsTypes(entry) {
  const { metafile } = await build({ entryPoints: [entry], format: "esm", metafile: true, write: false });
  const from = `from "./${basename(entry)}" with { "resolution-mode": "import" };`;
  const [{ exports: names }] = Object.values(metafile.outputs);
  const lines = [
    `import type * as entry ${from}`,
    `export type * ${from}`,
    ...names.map((name) => `export declare const ${name}: typeof entry.${name};`),
    // A class is a type as well.
    ...names.filter((name) => /^[A-Z]/.test(name)).map((name) => `export type ${name} = entry.${name};`),
  ];
  replaceFile(entry.replace(/\.js$/, ".d.cts"), `${lines.join("\n")}\n`);
}

async function buildPackage() {
  const written = new Set(await compile());
  for (const path of globSync("dist/**", { cwd: root, absolute: true, dot: true }))
    if (!written.has(path)) rmSync(path);
  const compiler = join(root, "node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [compiler, "-p", "tsconfig.types.json"], { cwd: root, stdio: "inherit" });
  const { exports: entries } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  for (const entry of Object.values(entries)) if (entry.types) await writeCommonJsTypes(join(root, entry.default));
}

/** vitest calls this before the tests, and would take a result for a function to call after them. */
export default async function buildCode() {
  await compile();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  // In a checkout, npx runs `prepare` before the command, which needs no types.
  const packaging = process.argv.includes("--package") && process.env.npm_command !== "exec";
  await (packaging ? buildPackage() : buildCode());
}
