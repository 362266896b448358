import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { packagePath } from "../../harness/paths.js";
import { project } from "../testing/cli.js";
import { oneBuiltInCell, shell, succeed } from "../testing/package.js";

const newestLts = 26;
const scratch = mkdtempSync(join(tmpdir(), "pullrig-test-"));
const prefix = process.env.PULLRIG_NODE_LTS || join(scratch, "node");
const command = packagePath("bin/pullrig.js");

beforeAll(async () => {
  if (process.env.PULLRIG_NODE_LTS) return;
  await succeed(scratch, ["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", `nodejs=${newestLts}`]);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

describe.for([
  ["this Node", process.execPath],
  ["the newest LTS", join(prefix, "bin/node")],
])("on %s, nothing warns in", ([, node]) => {
  const customer = packagePath("docs/examples/customer");
  test.for([
    ["run", oneBuiltInCell, 0],
    ["list", [], 0],
    ["repro", [customer, "--image", "quay.io/acme/app:1", "--containerd", "1.7", "--egress", "reject"], 1],
    ["explain", [packagePath("harness/repro/log/testing/node.log")], 0],
    ["doctor", [], 0],
  ])("%s", async ([name, args, status], context) => {
    const cwd = project(context);
    // With an empty cache, `list` has to start vitest.
    const run = await shell(cwd, [node, command, name, ...args], name === "list" ? { PULLRIG_CACHE: cwd } : {});
    expect(run, run.stdout).toMatchObject({ status, stderr: "" });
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
