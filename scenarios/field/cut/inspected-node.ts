import type { Lab, Node } from "pullrig";

/** Only a layer is this long, so a fault that starts here spares manifests and the image's config. */
export const midLayer = 100_000;

/** A node behind a proxy that decrypts TLS, with that proxy's CA installed. */
export async function inspectedNode(lab: Lab): Promise<Node> {
  const node = await lab.node({ egress: "reject" });
  await node.trust(await lab.proxy.intercept());
  await node.useProxy();
  return node;
}
