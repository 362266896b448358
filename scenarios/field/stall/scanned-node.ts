import type { Lab, Node } from "pullrig";

/** Past a layer's first MiB. containerd writes a layer to its store in pieces of that size. */
export const midLayer = 1_500_000;

/** An image whose layer goes on well beyond `midLayer`, even when compressed. */
export function publishLargeImage(lab: Lab): Promise<string> {
  const noise = new Uint8Array(2_000_000).map(() => Math.random() * 256);
  return lab.publish("quay.io/acme/app:1", { files: { "/noise": noise } });
}

/** A node behind a scanner that decrypts TLS. containerd gives up a pull that makes no progress for so long. */
export async function scannedNode(lab: Lab, progressTimeout: string): Promise<Node> {
  const node = await lab.node({ egress: "reject" });
  await node.trust(await lab.proxy.intercept());
  await node.config(`version = 2
[plugins."io.containerd.grpc.v1.cri"]
  image_pull_progress_timeout = "${progressTimeout}"
`);
  await node.useProxy();
  return node;
}
