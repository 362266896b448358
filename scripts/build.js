// Compiles the source to dist/, and bundles the programs that run in the lab's containers
// and in the HTML report. With --package it also writes the types, and removes what no source accounts for.
import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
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

/** Gives the paths that it wrote. */
async function compile() {
  const common = { absWorkingDir: root, platform: "node", target: "node20.19", write: false };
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
  const outputs = builds.flatMap((result) => result.outputFiles);
  for (const { path, contents } of outputs) replaceFile(path, contents);
  return outputs.map(({ path }) => path);
}

async function buildPackage() {
  const written = new Set(await compile());
  for (const path of globSync("dist/**", { cwd: root, absolute: true, dot: true }))
    if (!written.has(path)) rmSync(path);
  const compiler = join(root, "node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [compiler, "-p", "tsconfig.types.json"], { cwd: root, stdio: "inherit" });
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
