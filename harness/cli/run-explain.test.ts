import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { findingsSchema } from "../diagnosis/answer/schema.js";
import { packagePath } from "../support/paths.js";
import { runExplain } from "./run-explain.js";

const [node, log] = ["node", "log.txt"].map((name) => packagePath(`test/cases/docker-http-only/${name}`));
const folder = mkdtempSync(join(tmpdir(), "pullrig-explain-"));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const answerOf = async (paths, flags = {}) =>
  findingsSchema.parse(JSON.parse(await runExplain(paths, { ...flags, json: true })));

test("a log among the paths is the log", async () => {
  const answer = await answerOf([log, node]);
  expect(answer.findings).toMatchObject([{ code: "http-proxy-only", basis: "seen", line: 2 }]);
  expect(answer).toEqual(await answerOf([node], { log }));
});

test("the log is asked for only if none was given", async () => {
  expect(await runExplain([node], {})).toMatch(/^Found no error .* name it with --log\.\n/);
  const warning = "/etc/systemd/system/docker.service.d/http-proxy.conf:1: Missing '=', ignoring line.";
  const warned = saved("warned.txt", `Jan 02 09:20:16 w1 systemd[1]: ${warning}\n`);
  expect(await runExplain([node, warned], {})).toMatch(/^Found no error .* in the input\.\n/);
});

test("the fix for an archive asks nothing of a network that has no fault", async () => {
  const { findings } = await answerOf([packagePath("test/release/probe-containerd.tar.gz")]);
  expect(findings).toMatchObject([{ code: "no-proxy-separator", basis: "seen", line: 4 }]);
  expect(findings[0].fix.steps.map((step) => step.do)).toEqual(["apply-diff", "restart"]);
});

test("a file that is shown between two long logs is found, and the error keeps its line", async () => {
  const dropIn = "/etc/systemd/system/docker.service.d/proxy.conf";
  const entries = "Jan 02 09:20:16 w1 systemd[1]: Started a job.\n".repeat(300);
  const shown = `root@w1:~# cat ${dropIn}\n[Service]\nEnvironment=HTTP_PROXY=http://proxy.corp.test:3128\n`;
  const pull = `root@w1:~# docker pull nginx\n${readFileSync(log, "utf8")}`;
  const paste = saved("long.txt", `${entries}${shown}root@w1:~# journalctl\n${entries}${pull}`);
  const text = await runExplain([paste], {});
  expect(text).toContain(`Cause, from the node's own evidence: ${dropIn}:2`);
  expect(text).toMatch(/long\.txt:60\d/);
});

test("a paste is both the files and the log", async () => {
  const dropIn = "/etc/systemd/system/docker.service.d/proxy.conf";
  const shown = `root@w1:~# cat ${dropIn}\n[Service]\nEnvironment=HTTP_PROXY=http://me:hunter22@proxy.corp.test:3128\n`;
  const paste = saved("paste.txt", `${shown}root@w1:~# docker pull nginx\n${readFileSync(log, "utf8")}`);
  const text = await runExplain([paste], {});
  expect(text).toContain(`Cause, from the node's own evidence: ${dropIn}:2`);
  expect(text).not.toContain("hunter");
});

test("a log alone gets likely causes, each with a code and its scenario", async () => {
  const [first] = (await answerOf([log])).findings;
  expect(first).toMatchObject({
    code: "no-proxy-set",
    basis: "likely",
    scenario: expect.stringMatching(/^pullrig run /),
  });
  expect(await runExplain([], { log })).toBe(await runExplain([log], {}));
});

test("a log with no failure is not refused", async () => {
  const quiet = saved("quiet.log", "Mar 04 10:00:40 w1 containerd[71]: containerd successfully booted\n");
  expect(await runExplain([quiet], {})).toMatch(/^Found no pull failure in this log/);
});

test("two logs are refused, so that neither is passed over", async () => {
  const copy = saved("copy.log", readFileSync(log));
  await expect(runExplain([node, log, copy], {})).rejects.toThrow("Give one at a time");
});
