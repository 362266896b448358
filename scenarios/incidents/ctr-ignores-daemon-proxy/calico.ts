import { expect, type Lab, type Node } from "pullrig";

export const calico = "rocks.canonical.com:443/cdk/calico/node:v3.6.1";

/** A worker behind a firewall that drops direct traffic. Its containerd has the right proxy. */
export async function workerWithDaemonProxy(lab: Lab): Promise<Node> {
  const node = await lab.node({ egress: "drop" });
  await node.dropIn(
    "containerd",
    "proxy.conf",
    `[Service]
Environment="HTTP_PROXY=${lab.proxy.url}/" "HTTPS_PROXY=${lab.proxy.url}/" "NO_PROXY=.customerdomain"
`,
  );
  expect(await node.restart("containerd")).toSucceed();
  return node;
}
