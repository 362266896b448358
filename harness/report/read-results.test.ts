import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { format, resolveConfig } from "prettier";
import { expect, test } from "vitest";
import { z } from "zod";
import { project } from "../../test/testing/cli.js";
import { packagePath } from "../support/paths.js";
import { readResults } from "./read-results.js";
import { resultsSchema } from "./results-schema.js";
import { cell, results } from "./testing/results.js";
import { writeReports } from "./write-reports.js";

/** What is published as schemas/results.schema.json. */
const jsonSchema = z.toJSONSchema(resultsSchema, { io: "input", target: "draft-7" });

const published = packagePath("schemas/results.schema.json");
const minimal = {
  formatVersion: 1,
  cells: [
    {
      file: "a",
      scenario: "b",
      label: "1.7",
      containerd: "1.7.24",
      systemd: "257",
      verdict: "pass",
      seconds: 31.4,
      steps: [{ action: "pull", ok: false, failure: "a-later-kind", route: "direct", message: "no", seconds: 30.1 }],
    },
  ],
};
const text = JSON.stringify(minimal);

test("the published schema is fresh (vitest's --update renews it)", async () => {
  const json = await format(JSON.stringify(jsonSchema), {
    ...(await resolveConfig(published)),
    parser: "json",
  });
  await expect(json).toMatchFileSnapshot(published);
});

test("another validator reads the schema: a minimal file and more fields pass, a wrong verdict does not", () => {
  const valid = new Ajv().compile(jsonSchema);
  expect(valid(minimal)).toBe(true);
  expect(valid(results([cell({ ticket: 7 })], { commit: "abc" }))).toBe(true);
  expect(valid(results([cell({ verdict: "ok" })]))).toBe(false);
});

test.for([
  ["plain", text],
  ["with a byte order mark", `\ufeff${text}\r\n`],
  ["in UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
])("a minimal file opens and gives every report: %s", async ([, content], context) => {
  const folder = project(context, { "results.json": content });
  const read = await readResults(folder);
  expect(read).toMatchObject(minimal);
  await writeReports(folder, read);
  for (const name of ["junit.xml", "summary.md"])
    expect(readFileSync(join(folder, name), "utf8")).toContain("a-later-kind");
  expect(await readResults(folder)).toEqual(read);
});

test.for([
  [undefined, /There is no file .*in\.json/],
  ["", /in\.json is empty/],
  [text.slice(0, 90), /may be cut short/],
  ["password=hunter2", /in\.json is not JSON\. Give/],
  ['{"formatVersion":2}', /formatVersion 2.*Update pullrig/],
  ["null", /does not hold pullrig's results/],
  [text.replace('"pass"', '"ok"'), /cells\[0\]\.verdict/],
])("a bad file is a usage error that says why: %s", async ([content, message], context) => {
  const folder = project(context, content === undefined ? {} : { "in.json": content });
  await expect(readResults(join(folder, "in.json"))).rejects.toMatchObject({
    name: "UsageError",
    message: expect.stringMatching(message),
  });
});
