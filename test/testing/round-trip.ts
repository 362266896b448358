import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { makeLabCaPublic, runCollect } from "../../bench/diagnosis/round-trips/collect.js";
import { project, pullrig } from "./cli.js";

/** Runs collect's script on the node, and gives its archive. */
export async function collectOn(node, args) {
  await makeLabCaPublic(node);
  return runCollect(node, args);
}

/** Breaks a node, runs the printed script on it, and gives the archive to `repro`. */
export async function collectAndRepro(context, withLab, breakNode) {
  const script = await pullrig(["collect"], {});
  const archive = await withLab(async (lab) => {
    const node = await lab.node({ egress: "reject" });
    await breakNode(node);
    await node.write("/root/collect.sh", script.output);
    const collected = await node.run("sh /root/collect.sh /root/node.tar.gz");
    expect(collected).toSucceed({ via: "none" });
    expect(collected.stderr).toBe("");
    expect(collected.stdout).toContain("Made /root/node.tar.gz");
    return node.readBytes("/root/node.tar.gz");
  });
  const cwd = project(context, { "node.tar.gz": archive });

  const run = await pullrig(["repro", "node.tar.gz", "--image", "quay.io/acme/app:1", "--egress", "reject"], { cwd });

  expect(run.status, run.output).toBe(1);
  const { results } = JSON.parse(readFileSync(join(cwd, "pullrig-repro/repro.json"), "utf8"));
  expect(results, run.output).toMatchObject([
    { label: "1.7", failure: "connection-refused", route: "direct", fix: { proved: true } },
  ]);
  return { packed: gunzipSync(archive).toString("latin1"), causes: results[0].causes };
}
