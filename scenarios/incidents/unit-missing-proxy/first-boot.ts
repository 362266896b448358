// A stand-in for Ignition: it writes the units of an OKD machine's first boot.
import type { Lab, Node } from "pullrig";

export const pullUnit = "machine-config-daemon-pull";
export const hostUnit = "machine-config-daemon-host";
export const binary = "/usr/local/bin/machine-config-daemon";
export const binaryContent = '#!/bin/sh\necho "machine-config-daemon ran $1"\n';
export const podmanTimedOut = {
  via: "direct",
  message: /pinging container registry quay.io: .*:443: i\/o timeout/,
} as const;

export function proxyDropIn(lab: Lab): string {
  return `[Service]\nEnvironment=HTTP_PROXY=${lab.proxy.url}\nEnvironment=HTTPS_PROXY=${lab.proxy.url}\n`;
}

/** Only the host unit gets the proxy. `puller` is the unit that fetches its binary. */
export async function firstBoot(lab: Lab, puller = pullUnit): Promise<{ node: Node; image: string }> {
  const files = { "/usr/bin/machine-config-daemon": binaryContent };
  const image = await lab.publish("quay.io/openshift/okd-content", { byDigest: true, files });
  const node = await lab.node({ egress: "drop", tools: ["podman"] });
  await node.unit(
    puller,
    `[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -c 'podman run --rm --quiet --retry 0 ${image} cat /usr/bin/machine-config-daemon >${binary}'
ExecStart=/bin/chmod +x ${binary}
`,
  );
  await node.unit(hostUnit, `[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=${binary} pivot\n`);
  await node.dropIn(hostUnit, "10-default-env.conf", proxyDropIn(lab));
  return { node, image };
}
