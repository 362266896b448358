import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";
import { describe, expect, test } from "vitest";
import { baselineWarning } from "./baseline-notes.js";
import { changesSince } from "./changes.js";
import { renderJunit } from "./junit.js";
import { mergeResults } from "./merge.js";
import { renderSummary } from "./summary.js";
import { cellLine, renderChanges, renderLegend, renderProblems, renderTable } from "./terminal.js";
import { cell, results, step, timedOut } from "./testing/results.js";

const pieces = [
  "<script>",
  "</details>",
  "]]>",
  "&amp;",
  '"',
  "|",
  "\\",
  "`",
  "```",
  "\n",
  "\r",
  "\0",
  "\x1b[2J",
  "\ud800",
  "\uffff",
  "**",
  "[a](b)",
  "::error::",
  "##[error]",
  "# ",
  " ",
  "é",
];
const awkward = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1 });
const forAwkwardText = (check) => fc.assert(fc.property(awkward, check), { seed: 1, numRuns: 200 });

function filledWith(text) {
  const name = { file: text, scenario: text, label: text };
  const fields = {
    ...name,
    containerd: text,
    systemd: text,
    programs: [{ name: text, version: text, node: text }],
    reason: text,
    rerun: text,
    steps: [step({ failure: text, subject: text, ok: false })],
  };
  const cells = ["pass", "fail", "skipped", "rig-error"].map((verdict, index) =>
    cell({ ...fields, verdict, scenario: text + index }),
  );
  return results(cells, {
    changes: [{ ...name, change: "new", description: text }],
    merge: { missingShards: [], conflicts: [text] },
  });
}

const mixed = results([
  cell({ label: "1.7", containerd: "1.7.24", steps: [timedOut] }),
  cell({ label: "2.1", containerd: "2.1.4", steps: [step()], verdict: "fail", reason: "Expected <a> & b" }),
  cell({ scenario: "new only", verdict: "skipped", reason: "It applies to >=2." }),
  cell({ scenario: "once", label: "any", verdict: "rig-error", reason: "The gateway died." }),
]);

describe("a cell's programs", () => {
  const ran = (label, containerd, ...programs) =>
    cell({ label, containerd, programs: programs.map(([name, version]) => ({ name, version, node: "node" })) });
  const old = ran("1.4", "1.4.13", ["podman", "3.0.1"], ["podman", "3.0.1"], ["containerd", "1.4.13"]);
  const recent = ran("1.7", "1.7.24", ["podman", "5.4.2"]);

  test("show in every report, less the containerd of the column", () => {
    expect(renderTable([old, recent])).toContain("(podman 3.0.1 / 5.4.2)");
    expect(cellLine(old)).toContain("podman 3.0.1, 1.0 s");
    expect(renderSummary(results([old, recent]))).toMatch(/<sub>podman 3.0.1<\/sub> \| .*<sub>podman 5.4.2<\/sub>/);
    expect(renderJunit(results([old]))).toContain("<system-out>podman 3.0.1</system-out>");
    expect(cellLine(ran("1.4", "1.4.13", ["containerd", "1.7.24"]))).toContain("containerd 1.7.24");
  });

  test("are named where a cell has changed with them", () => {
    const upgraded = { ...ran("1.7", "1.7.24", ["podman", "5.8.6"]), verdict: "fail" };
    expect(changesSince([recent], [upgraded])[0].description).toBe("pass → fail (podman 5.4.2 → podman 5.8.6)");
  });
});

describe("junit.xml", () => {
  function parse(xml) {
    const tags = [];
    const parser = new SaxesParser();
    parser.on("opentag", ({ name, attributes }) => tags.push({ tag: name, ...attributes }));
    parser.write(xml).close();
    return tags;
  }

  test("tells failures, rig errors and skips apart", () => {
    expect(parse(renderJunit(mixed)).filter(({ tag }) => tag !== "system-out")).toMatchObject([
      { tag: "testsuites", tests: "4", failures: "1", errors: "1" },
      { tag: "testsuite", name: "a.scenario.ts", skipped: "1" },
      { name: "pulls [1.7]", classname: "a.scenario.ts", time: "1.000" },
      { name: "pulls [2.1]" },
      { tag: "failure", message: "Expected <a> & b" },
      { name: "new only [1.7]" },
      { tag: "skipped", message: "It applies to >=2." },
      { name: "once [any]" },
      { tag: "error", message: "The gateway died." },
    ]);
  });

  test("has the same elements whatever the text", () => {
    const shape = (text) => parse(renderJunit(filledWith(text))).map(({ tag }) => tag);
    forAwkwardText((text) => void expect(shape(text)).toEqual(shape("plain")));
  });
});

describe("summary.md", () => {
  const markdown = new MarkdownIt({ html: true });

  test("marks rows that differ, says what runs once, and folds failures", () => {
    const summary = renderSummary(mixed);
    expect(summary).toMatch(/containerd 2\.1\.4.*systemd 257.* \| Runs once \|/);
    expect(summary).toMatch(/\| \*\*≠\*\* pulls.* \| ✅ dial-timeout \| ❌ \*\*FAIL\*\* via proxy \|/);
    expect(markdown.render(summary)).toMatch(/<details><summary>❌ Failed: pulls[^]*Expected &lt;a&gt; &amp; b/);
  });

  test("has the same elements whatever the text", () => {
    const shape = (text) => markdown.render(renderSummary(filledWith(text))).match(/<\/?(?!code)\w+/g);
    forAwkwardText((text) => void expect(shape(text)).toEqual(shape("plain")));
  });

  test("keeps GitHub from making links and mentions of names", () => {
    expect(renderSummary(results([cell({ scenario: "ask @ops" })]))).toContain("<code>ask @ops</code>");
  });

  test("stays under GitHub's limit, and drops passing rows first", () => {
    const many = (verdict, length) =>
      Array.from({ length }, (_, index) =>
        cell({ scenario: `${verdict} ${index} ${"é|".repeat(40)}`, verdict, reason: "é".repeat(20_000) }),
      );
    const summary = renderSummary(results([...many("pass", 5000), ...many("skipped", 500), ...many("fail", 500)]));
    expect(Buffer.byteLength(summary)).toBeLessThan(1024 ** 2);
    expect(summary).toContain("| fail 499 ");
    expect(summary).toMatch(/\d+ more did not fit here/);
  });
});

test("no text in the terminal is a command to it, or to a CI runner", () => {
  forAwkwardText((text) => {
    const { cells, changes } = filledWith(text);
    const output = [renderTable(cells), ...renderProblems(cells), renderChanges(changes), ...cells.map(cellLine)].join(
      "\n",
    );
    expect(output).not.toMatch(/^\s*::[a-z]|##\[|\r/m);
    expect(output).not.toContain("\x1b[2J");
    expect(cellLine(cells[0])).not.toContain("\n");
  });
});

test("each report defines a rig error where it has one, and only there", () => {
  const sound = results(mixed.cells.filter(({ verdict }) => verdict !== "rig-error"));
  for (const render of [renderJunit, renderSummary, ({ cells }) => renderProblems(cells).join("\n")]) {
    expect(render(mixed)).toContain("A rig error is a failure of pullrig's own lab");
    expect(render(sound)).not.toContain("rig error");
  }
});

test("the terminal's legend explains ≠ only where a row has it", () => {
  expect(renderLegend(mixed.cells)).toContain("≠ marks");
  expect(renderLegend([cell()])).not.toContain("≠");
});

test.each([
  [{ line: 9, step: 1 }, "step 2: proxy-denied"],
  [{ line: 9, step: 2 }, "step 3: success, via proxy"],
  [{ line: 9 }, "at line 9"],
  [undefined, "via proxy"],
])("a cell that broke at %j is labelled %s, and not by the failure that it expected", (brokeAt, label) => {
  const steps = [timedOut, step({ ok: false, failure: "proxy-denied" }), step()];
  const failed = cell({ verdict: "fail", steps, brokeAt });
  for (const report of [renderTable([failed]), renderSummary(results([failed]))]) {
    expect(report).toContain(label);
    expect(report).not.toContain("dial-timeout");
  }
});

test("only the cells that changed since the baseline are marked in the grid", () => {
  const cells = [cell(), cell({ label: "2.1", steps: [timedOut] })];
  const changes = changesSince([cell(), cell({ label: "2.1" })], cells);
  expect(renderTable(cells, changes)).toMatch(/pulls +✓ +✓ Δ/);
  expect(renderLegend(cells, changes)).toContain("Δ marks");
  expect(renderSummary(results(cells, { changes }))).toContain("| ✅ | ✅ **Δ** dial-timeout |");
  expect(renderSummary(results(cells)) + renderLegend(cells)).not.toContain("Δ");
});

test("a merge names the shard that had no baseline, even when it is merged again", () => {
  const shard = (index, fields) => ({
    path: `shard${index}`,
    results: results([cell({ scenario: `s${index}` })], {
      runs: [{ labels: ["1.7"], shard: { index, count: 2 } }],
      ...fields,
    }),
  });
  const merged = mergeResults([shard(1, { changes: [] }), shard(2)]);
  for (const all of [merged, mergeResults([{ path: "merged", results: merged }])]) {
    for (const report of [renderSummary(all), renderChanges(all.changes, undefined, baselineWarning(all))]) {
      expect(report).toContain("There was no baseline for shard 2/2 of containerd 1.7,");
      expect(report).not.toContain("Nothing changed since the baseline");
    }
  }
  expect(baselineWarning(mergeResults([shard(1), shard(2)]))).toBeUndefined();
  expect(baselineWarning(mergeResults([shard(1, { changes: [] }), shard(2, { changes: [] })]))).toBeUndefined();
});
