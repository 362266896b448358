// Writes the catalogue of failures from a run's results, or with --check says whether the saved one is stale.
import { writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import build from "./build.js";

const args = process.argv.slice(2);
const [folder, ...others] = args.filter((argument) => argument !== "--check");
if (!folder || folder.startsWith("-") || others.length > 0) {
  console.error("Usage: node scripts/catalogue.js [--check] RESULTS_DIR");
  process.exit(2);
}

await build();
const load = (module) => import(`../dist/${module}.js`);
const { exitStatus, UsageError } = await load("harness/errors");
const { packagePath } = await load("harness/paths");
const { cataloguedCells } = await load("scripts/catalogue/coverage");
const { catalogueOf } = await load("scripts/catalogue/entries");
const { catalogueFiles, staleDiffs } = await load("scripts/catalogue/files");
const { readResults } = await load("harness/report/read-results");
const { resolveColumns } = await load("harness/lab/columns");
const { listScenarios } = await load("harness/vitest/listing");
const { displayPath, findScenarioFiles } = await load("harness/vitest/scenario-files");

async function formatted({ path, text }) {
  const filepath = packagePath(path);
  return { path, text: await format(text, { ...(await resolveConfig(filepath)), filepath }) };
}

async function generate() {
  const results = await readResults(folder);
  const versions = (await resolveColumns(undefined, console.log)).map(({ label }) => label);
  const scenarios = await listScenarios((await findScenarioFiles([])).files);
  const defined = scenarios.map(({ path, name, options }) => ({ file: displayPath(path), scenario: name, ...options }));
  const catalogue = catalogueOf(cataloguedCells(results, defined, versions), versions);
  return Promise.all(catalogueFiles(catalogue).map(formatted));
}

function check(files) {
  const diffs = staleDiffs(packagePath(), files);
  if (diffs.length === 0) return console.log("The catalogue is up to date.");
  console.error(
    `${diffs.join("\n")}\nThe catalogue is stale. Run \`node scripts/catalogue.js ${folder}\`, and commit.`,
  );
  process.exitCode = exitStatus.failed;
}

function write(files) {
  for (const { path, text } of files) {
    writeFileSync(packagePath(path), text);
    console.log(`Wrote ${path}`);
  }
}

try {
  (args.includes("--check") ? check : write)(await generate());
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  console.error(error.message);
  process.exitCode = exitStatus.usage;
}
