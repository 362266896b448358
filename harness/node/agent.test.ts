import { spawn } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { needs, skipWithout } from "../../test/testing/host-needs.js";
import { packagePath } from "../paths.js";
import { Agent } from "./agent.js";

test("no output is lost when a command ends while the way to the harness is blocked", async (context) => {
  skipWithout(context, needs.linux, needs.program("perl"));
  const script = packagePath("images/node/rootfs/usr/local/lib/pullrig/agent");
  // The output overfills the pipe, and the command ends before anyone reads.
  const child = spawn("sh", ["-c", 'perl "$0" | { sleep 0.6; cat; }', script]);
  onTestFinished(() => void child.stdin.end());

  const remote = new Agent(child.stdin, child.stdout).spawn(["sh", "-c", "head -c 100000 /dev/zero; sleep 0.2"]);

  expect([(await buffer(remote.stdout)).length, await remote.status]).toEqual([100_000, 0]);
});
