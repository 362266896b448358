import { spawn } from "node:child_process";
import { join, relative } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { project } from "../../test/testing/cli.js";
import { needs, skipWithout } from "../../test/testing/host-needs.js";
import { packagePath } from "../support/paths.js";
import { Agent } from "./agent.js";
import { gather } from "./evidence.js";

const script = packagePath("images/node/rootfs/usr/local/lib/pullrig/agent");

test("no output is lost when a command ends while the way to the harness is blocked", async (context) => {
  skipWithout(context, needs.linux, needs.program("perl"));
  // The output overfills the pipe, and the command ends before anyone reads.
  const child = spawn("sh", ["-c", 'perl "$0" | { sleep 0.6; cat; }', script]);
  onTestFinished(() => void child.stdin.end());

  const remote = new Agent(child.stdin, child.stdout).spawn(["sh", "-c", "head -c 100000 /dev/zero; sleep 0.2"]);

  expect([(await buffer(remote.stdout)).length, await remote.status]).toEqual([100_000, 0]);
});

describe("the evidence of a step", () => {
  async function filesGathered(context, files, patterns) {
    skipWithout(context, needs.linux, needs.program("perl"));
    const folder = project(context, files);
    const child = spawn("perl", [script]);
    onTestFinished(() => void child.stdin.end());
    const agent = new Agent(child.stdin, child.stdout);
    async function askWhole(command) {
      const remote = agent.spawn(command);
      const [status, stdout, stderr] = await Promise.all([remote.status, text(remote.stdout), text(remote.stderr)]);
      expect(status, stderr).toBe(0);
      return { status, stdout, stderr };
    }
    const gathered = await gather({ askWhole }, { files: patterns.map((pattern) => join(folder, pattern)) });
    return gathered.files.map(({ path, content }) => [relative(folder, path), content.toString()]);
  }

  test("has the drop-ins that systemd would read, and skips what is missing", async (context) => {
    const files = { "a b.d/2.conf": "two\n", "a b.d/1.conf": "é\n", "a b.d/.hidden.conf": "", "a b.d/3.conf~": "" };
    expect(await filesGathered(context, files, ["a b.d/*.conf", "none.d/*.conf", "none"])).toEqual([
      ["a b.d/1.conf", "é\n"],
      ["a b.d/2.conf", "two\n"],
    ]);
  });

  test("follows any wildcard of an EnvironmentFile=", async (context) => {
    const files = { "env/proxy1": "A=1", "env/other": "B=2" };
    expect(await filesGathered(context, files, ["e*/prox[y]?"])).toEqual([["env/proxy1", "A=1"]]);
  });

  test("cuts a very long word, and keeps a NUL from passing for the end of a file", async (context) => {
    const files = { unit: `${"x".repeat(5000)} a\0/b\0c` };
    expect(await filesGathered(context, files, ["unit"])).toEqual([
      ["unit", `${"x".repeat(256)}\x014744\x01 a\n/b\nc`],
    ]);
  });
});
