// Keeps imports pointing one way. Type imports and dynamic ones count too.

const folders = (...names) => `^harness/(${names.join("|")})/`;
const runtimes = folders("runtimes");

/** A part may import its own row, and those below. */
const rows = [
  [folders("cli"), "^harness/index\\.ts$"],
  [folders("vitest")],
  [folders("repro")],
  [folders("report")],
  [folders("lab", "host")],
  [folders("testcontainers")],
  [folders("node", "clients")],
  [folders("engine", "services")],
  [folders("diagnosis")],
  [folders("evidence")],
  [runtimes],
  [folders("formats")],
  [folders("support")],
  ["^proxy/"],
];

const rule = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

export default {
  forbidden: [
    rule("no-cycle", "Move what both files need into a third.", {}, { circular: true }),
    ...rows
      .slice(1)
      .map((row, above) =>
        rule(
          "direction",
          "Move what both parts need to a lower row.",
          { path: row },
          { path: rows.slice(0, above + 1).flat() },
        ),
      ),
    rule(
      "diagnosis-on-top",
      "The lab and its reports know nothing of a diagnosis.",
      { path: "^harness/", pathNot: folders("cli", "repro", "diagnosis") },
      { path: folders("diagnosis") },
    ),
    rule(
      "no-engine",
      "A diagnosis needs no engine.",
      { path: folders("diagnosis") },
      { path: "node_modules/(dockerode|testcontainers)/", reachable: true },
    ),
    rule("no-row", "Give the new folder a row.", {}, { path: "^harness/", pathNot: rows.flat() }),
    rule(
      "not-shipped",
      "The package holds no tests, scripts or benchmarks.",
      {},
      { path: ["^(test|scripts|bench)/", "^(harness|proxy).*/testing/"] },
    ),
    rule(
      "no-runner",
      "The lab runs with no test runner.",
      { pathNot: "^harness/(vitest/|index\\.ts$)" },
      { path: "node_modules/vitest/" },
    ),
    rule(
      "names-a-runtime",
      "A node is given its runtime.",
      { path: folders("node", "lab", "evidence") },
      { path: runtimes, pathNot: "^harness/runtimes/(index|runtime)\\.ts$" },
    ),
    rule(
      "pure",
      "These parts read no file and start nothing.",
      { path: folders("formats", "evidence") },
      { dependencyTypes: ["core"], pathNot: "^(node:)?(path|util|url|net|buffer|crypto)(/|$)" },
    ),
    rule(
      "proxy-types-only",
      "These parts may use only the proxy's types.",
      { path: folders("formats", "evidence") },
      { path: "^proxy/", dependencyTypesNot: ["type-only"] },
    ),
    rule(
      "scenario-imports",
      'A scenario imports only "pullrig" and files of its own folder.',
      { path: "^(scenarios/.*/)[^/]+$" },
      { pathNot: ["^$1[^/]+$", "^harness/index\\.ts$"] },
    ),
  ],
  options: {
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    exclude: "\\.test\\.ts$",
    doNotFollow: ["node_modules", "/testing/"],
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
