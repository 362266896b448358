import { collectScript } from "../../../harness/diagnosis/collect/index.js";
import type { Node } from "../../../harness/lab/index.js";
import { RigError } from "../../../harness/support/errors.js";

export interface Collected {
  collected: Awaited<ReturnType<Node["run"]>>;
  archive: Buffer;
}

/** The lab's CA stands for the public ones, so it must not lie among those that the customer added. */
export async function makeLabCaPublic(node: Node): Promise<void> {
  const { ok, stderr } = await node.run(
    "mv /usr/local/share/ca-certificates/pullrig.crt /usr/share/ca-certificates && echo pullrig.crt >>/etc/ca-certificates.conf && update-ca-certificates",
  );
  if (!ok) throw new RigError(`The lab's CA could not be moved: ${stderr}`);
}

/** Runs collect's script on the node, and gives its archive. */
export async function runCollect(node: Node, args: string[]): Promise<Collected> {
  await node.write("/root/collect.sh", collectScript());
  const collected = await node.run(["sh", "/root/collect.sh", ...args, "/root/node.tar.gz"]);
  if (!collected.ok) throw new Error(`collect.sh failed: ${collected.stderr}`);
  return { collected, archive: await node.readBytes("/root/node.tar.gz") };
}
