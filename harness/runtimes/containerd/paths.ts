import { createHash } from "node:crypto";

export const containerdService = { name: "containerd", unit: "containerd.service" };
export const configPath = "/etc/containerd/config.toml";
export const hostsFolder = "/etc/containerd/certs.d";

/** Where Debian looks for a CA that the machine's owner added. Each gets a name of its own. */
export function trustedCertificatePath(certificate: string): string {
  return `/usr/local/share/ca-certificates/added-${createHash("sha256").update(certificate).digest("hex").slice(0, 8)}.crt`;
}
