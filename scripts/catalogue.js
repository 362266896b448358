// Writes the catalogue of failures from a run's results, or with --check says whether the saved one is stale.
// Given folders of scenarios/, it takes only their entries from the run, and keeps the others as they are saved.
import { writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import build from "./build.js";

const args = process.argv.slice(2);
const operands = args.filter((argument) => argument !== "--check");
const [resultsFolder, ...chosenFolders] = operands;
if (!resultsFolder || operands.some((operand) => operand.startsWith("-"))) {
  console.error("Usage: node scripts/catalogue.js [--check] RESULTS_DIR [FOLDER_OF_SCENARIOS...]");
  process.exit(2);
}

await build();
const load = (module) => import(`../dist/${module}.js`);
const { exitStatus, UsageError } = await load("harness/support/errors");
const { packagePath } = await load("harness/support/paths");
const { cataloguedCells } = await load("scripts/catalogue/coverage");
const { catalogueOf, folderOf, withSavedFolders } = await load("scripts/catalogue/entries");
const { catalogueFiles, staleDiffs } = await load("scripts/catalogue/files");
const { readCatalogue } = await load("harness/diagnosis/log-causes/causes");
const { readResults } = await load("harness/report/read-results");
const { resolveColumns } = await load("harness/lab/columns");
const { listScenarios } = await load("harness/vitest/listing");
const { displayPath, findScenarioFiles } = await load("harness/vitest/scenario-files");

async function formatted({ path, text }) {
  const filepath = packagePath(path);
  return { path, text: await format(text, { ...(await resolveConfig(filepath)), filepath }) };
}

function keptFolders(folders) {
  const unknown = chosenFolders.find((folder) => !folders.includes(folder));
  if (unknown) throw new UsageError(`scenarios/ has no folder "${unknown}". Choose from: ${folders.join(", ")}.`);
  return chosenFolders.length > 0 ? folders.filter((folder) => !chosenFolders.includes(folder)) : [];
}

async function generate() {
  const results = await readResults(resultsFolder);
  const versions = (await resolveColumns(undefined, console.log)).map(({ label }) => label);
  const scenarios = await listScenarios((await findScenarioFiles([])).files);
  const defined = scenarios.map(({ path, name, options }) => ({ file: displayPath(path), scenario: name, ...options }));
  const kept = keptFolders([...new Set(defined.map(folderOf))]);
  const chosen = defined.filter((scenario) => !kept.includes(folderOf(scenario)));
  const fresh = catalogueOf(cataloguedCells(results, chosen, versions), versions);
  const catalogue = kept.length > 0 ? withSavedFolders(fresh, readCatalogue(), kept) : fresh;
  return Promise.all(catalogueFiles(catalogue).map(formatted));
}

function check(files) {
  const diffs = staleDiffs(packagePath(), files);
  if (diffs.length === 0) return console.log("The catalogue is up to date.");
  console.error(
    `${diffs.join("\n")}\nThe catalogue is stale. Run \`node scripts/catalogue.js ${operands.join(" ")}\`, and commit.`,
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
