import { expect, type Lab, type Node } from "pullrig";

/** A node whose containerd has the right proxy, and no other way out. */
export async function proxiedNode(lab: Lab): Promise<Node> {
  const node = await lab.node({ egress: "reject" });
  await node.dropIn("containerd", "proxy.conf", `[Service]\nEnvironment="HTTPS_PROXY=${lab.proxy.url}"\n`);
  expect(await node.restart("containerd")).toSucceed();
  return node;
}
