import { afterAll } from "vitest";
import "../../harness/index.js";
import { Lab } from "../../harness/lab/lab.js";
import { parseTargets } from "../../harness/lab/targets.js";
import { Workshop } from "../../harness/lab/workshop.js";

/** One rig for a test file. `withLab` opens a cell in it. */
export function sharedRig() {
  const workshop = new Workshop();
  afterAll(() => workshop.close());
  const withLab = (work, version = "1.7") =>
    workshop.withCell((cell) => work(new Lab(cell, workshop, parseTargets(version)[0]), cell));
  return { workshop, withLab };
}

export async function nodeWithProxy(lab, options = {}) {
  const node = await lab.node({ egress: "reject", ...options });
  await node.dropIn("containerd", "proxy.conf", `[Service]\nEnvironment=HTTPS_PROXY=${lab.proxy.url}\n`);
  await node.restart("containerd");
  return node;
}
