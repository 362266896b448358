import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { packagePath } from "../../harness/support/paths.js";
import { project } from "../testing/cli.js";
import { newestLts } from "../testing/newest-lts.js";
import { oneBuiltInCell, shell } from "../testing/package.js";

const command = packagePath("bin/pullrig.js");
const lts = await newestLts();

describe.for([
  ["this Node", process.execPath],
  ["the newest LTS", lts],
])("on %s, nothing warns in", ([, node]) => {
  const customer = packagePath("docs/examples/customer");
  test.for([
    ["run", oneBuiltInCell, 0],
    ["list", [], 0],
    ["repro", [customer, "--image", "quay.io/acme/app:1", "--containerd", "1.7", "--egress", "reject"], 1],
    ["explain", [packagePath("harness/diagnosis/read/log/testing/node.log")], 0],
    ["doctor", [], 0],
  ])("%s", async ([name, args, status], context) => {
    const cwd = project(context);
    // With an empty cache, `list` has to start vitest.
    const run = await shell(cwd, [node, command, name, ...args], name === "list" ? { PULLRIG_CACHE: cwd } : {});
    const early = /^First findings.*\n( .*\n)+\nRebuilding the node on containerd 1\.7\.\n\n----.*\n\n$/;
    expect(run, run.stdout).toMatchObject({ status, stderr: name === "repro" ? expect.stringMatching(early) : "" });
    expect(run.stdout).not.toMatch(/\(node:\d+\)|Warning:/);
  });

  test("proxy", async () => {
    const child = spawn(node, [command, "proxy", "--listen", "127.0.0.1:0", "--learn"]);
    let output = "";
    const closed = once(child, "close");
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    try {
      await expect.poll(() => output, { timeout: 30_000 }).toMatch(/127\.0\.0\.1:[1-9]/);
    } finally {
      child.kill("SIGINT");
    }
    await closed;
    expect(output).not.toMatch(/\(node:\d+\)|Warning:/);
  });
});
