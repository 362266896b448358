// Compiles harness/ and proxy/ to dist/, and bundles the programs that run in the lab's containers
// and in the HTML report. With --package it also writes the types, and removes what no source accounts for.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const stampFile = join(root, "dist/.sources");
const reportPage = "harness/report/html/browser/";

// This runs before every command in a checkout. A recursive readdir with join() takes several times as long.
function sourcesIn(folder) {
  return readdirSync(root + folder, { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return entry.name === "testing" ? [] : sourcesIn(path);
    return /(?<!\.test)\.(ts|css)$/.test(entry.name) ? path : [];
  });
}

function survey() {
  const files = ["harness", "proxy"].flatMap(sourcesIn);
  const inputs = [...files, "package-lock.json", "scripts/build.js"];
  return { files, stamp: inputs.map((file) => `${file} ${statSync(root + file).mtimeMs}`).join("\n") };
}

// Another run may be loading dist/ at this moment.
function replaceFile(path, contents) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}

/** Gives the paths that it wrote. */
async function compile({ files, stamp }) {
  const { build } = await import("esbuild");
  const common = { absWorkingDir: root, platform: "node", target: "node20.19", write: false };
  const services = files.filter((file) => /^harness\/services\/[^/]+\/main\.ts$/.test(file));
  const modules = files.filter((file) => !file.startsWith(reportPage));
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
  replaceFile(stampFile, stamp);
  return outputs.map(({ path }) => path);
}

async function writeTypes() {
  const { execFileSync } = await import("node:child_process");
  const compiler = join(root, "node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [compiler, "-p", "tsconfig.types.json"], { cwd: root, stdio: "inherit" });
}

async function buildPackage() {
  const written = new Set(await compile(survey()));
  const dist = join(root, "dist");
  for (const name of readdirSync(dist, { recursive: true })) {
    const path = join(dist, name);
    if (written.has(path) || path === stampFile || name.startsWith("bench/")) continue;
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) rmSync(path);
  }
  await writeTypes();
}

export default async function buildIfStale() {
  const sources = survey();
  if (!existsSync(stampFile) || readFileSync(stampFile, "utf8") !== sources.stamp) await compile(sources);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  // In a checkout, npx runs `prepare` before the command, which needs no types.
  const packaging = process.argv.includes("--package") && process.env.npm_command !== "exec";
  await (packaging ? buildPackage() : buildIfStale());
}
