// Compiles harness/ and proxy/ to dist/, and bundles the programs that run in the lab's containers
// and in the HTML report.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const stampFile = join(root, "dist/.sources");
const reportPage = "harness/report/html/browser/";

function sources() {
  return ["harness", "proxy"]
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)))
    .filter((file) => /\.(ts|css)$/.test(file) && !/\.test\.ts$|\/testing\//.test(file));
}

// Another run may be loading dist/ at this moment.
function replaceFile(path, contents) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}

export default async function buildIfStale() {
  const files = sources();
  const stamp = [...files, "package-lock.json"]
    .map((file) => `${file} ${statSync(join(root, file)).mtimeMs}`)
    .join("\n");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;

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
  for (const { path, contents } of builds.flatMap((result) => result.outputFiles)) replaceFile(path, contents);
  replaceFile(stampFile, stamp);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildIfStale();
