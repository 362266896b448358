import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { project, pullrig, resultsIn } from "../../test/testing/cli.js";
import { cell, results, step, timedOut } from "../report/testing/results.js";

async function merge(context, runs, args) {
  const cwd = project(
    context,
    Object.fromEntries(Object.entries(runs).map(([name, run]) => [`${name}/results.json`, JSON.stringify(run)])),
  );
  return { cwd, ...(await pullrig(["merge", ...args], { cwd })) };
}

const shard = (label, index) =>
  results([cell({ scenario: `row ${index}`, label })], { runs: [{ labels: [label], shard: { index, count: 2 } }] });
const once = (fields) => results([cell({ label: "any", steps: [step()], ...fields })]);

describe.concurrent("pullrig merge", () => {
  test("names the shard that one version lacks, until it is added", async (context) => {
    const { expect } = context;
    const runs = { "in/a": shard("1.7", 1), "in/b": shard("1.7", 2), "in/c": shard("2.1", 1), late: shard("2.1", 2) };
    const { cwd, status, output } = await merge(context, runs, ["in", "--out", "out"]);
    expect(status).toBe(2);
    for (const text of [
      output,
      ...["summary.md", "junit.xml"].map((name) => readFileSync(join(cwd, "out", name), "utf8")),
    ]) {
      expect(text.match(/Missing shard.*?\. /g)).toContain("Missing shard 2/2 of containerd 2.1. ");
      expect(text).not.toContain("of containerd 1.7");
    }
    expect((await pullrig(["merge", "out", "late/results.json", "--out", "out"], { cwd })).status).toBe(0);
    expect(resultsIn(cwd, "out").cells).toHaveLength(4);
  });

  test("refuses shards that took the supported versions on different days", async (context) => {
    const on = (labels, index) => ({ ...shard("2.3", index), runs: [{ labels, shard: { index, count: 2 } }] });
    const { status, output } = await merge(context, { a: on(["2.0", "2.3"], 1), b: on(["2.3"], 2) }, ["a", "b"]);
    context.expect(status).toBe(2);
    context.expect(output).toContain("Missing shard 2/2 of containerd 2.0,2.3. Shard 2/2 ran on 2.3 instead.");
  });

  test("folds cells that agree, and keeps what it does not know", async (context) => {
    const steps = [step({ ok: false, failure: "a-later-kind", note: 1 })];
    const runs = {
      a: { ...once({ steps, ticket: 7 }), host: "a" },
      b: { ...once({ steps, seconds: 9, owner: "b" }), host: "b" },
    };
    const { cwd, status } = await merge(context, runs, ["b", "a"]);
    context.expect(status).toBe(0);
    context
      .expect(resultsIn(cwd))
      .toMatchObject({ host: "a", runs: [{ host: "a" }, { host: "b" }], cells: [{ steps, ticket: 7, owner: "b" }] });
  });

  test.for([
    [once({ verdict: "fail" }), /Conflict in "pulls" \[any\].*a\/results.json to b\/results.json: pass → fail/, "fail"],
    [once({ steps: [timedOut] }), /step 1: pull \(success, via proxy\) → pull \(dial-timeout, via direct\)/, "pass"],
  ])("names a conflict, and keeps the worse verdict", async ([b, message, verdict], context) => {
    const { cwd, status, output } = await merge(context, { a: once(), b }, ["a", "b"]);
    context.expect([status, output]).toEqual([2, context.expect.stringMatching(message)]);
    context.expect(resultsIn(cwd).cells).toMatchObject([{ verdict }]);
  });

  test("names a label that stands for two builds", async (context) => {
    const runs = {
      a: results([cell({ containerd: "1.7.1" })]),
      b: results([cell({ scenario: "other", containerd: "1.7.2" })]),
    };
    context
      .expect((await merge(context, runs, ["."])).output)
      .toMatch(/label 1\.7: it is containerd 1\.7\.1 in a.* 1\.7\.2 in b/);
  });

  test("leaves an input alone when the merge cannot hold it", async (context) => {
    const { cwd, status, output } = await merge(context, { a: once(), b: once({ verdict: "fail" }) }, [
      "a",
      "b",
      "--out",
      "a",
    ]);
    context.expect([status, output]).toEqual([2, context.expect.stringContaining("Give --out another folder")]);
    context.expect(resultsIn(cwd, "a")).toEqual(once());
  });

  test("does not take its own earlier output in a folder for a run", async (context) => {
    const earlier = { ...once({ verdict: "fail" }), merge: { missingShards: [], conflicts: [] } };
    context.expect((await merge(context, { a: once(), out: earlier }, [".", "--out", "out"])).status).toBe(0);
  });

  test.for([
    ["fail", 1],
    ["skipped", 2],
    ["rig-error", 3],
  ])("exits as run does: %s", async ([verdict, status], context) => {
    context.expect((await merge(context, { a: once({ verdict }) }, ["a"])).status).toBe(status);
  });
});
