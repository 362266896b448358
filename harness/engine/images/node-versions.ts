import { randomUUID } from "node:crypto";
import type Docker from "dockerode";
import { within } from "../../support/deadline.js";
import { RigError } from "../../support/errors.js";
import { ownerLabels } from "../ownership.js";
import { removeContainer } from "../sweep.js";

export interface NodeVersions {
  containerd: string;
  systemd: string;
}

/** Asks the binaries in a newly built node image for their versions. */
export async function askVersions(
  docker: Docker,
  image: string,
  script = "containerd --version; systemctl --version | cat",
): Promise<string> {
  const container = await docker.createContainer({
    Image: image,
    Entrypoint: ["sh", "-c", script],
    Tty: true,
    Labels: ownerLabels(randomUUID()),
    HostConfig: { NetworkMode: "none", LogConfig: { Type: "json-file", Config: {} } },
  });
  try {
    await container.start();
    await within(120, "a new node image to print its versions", container.wait());
    return String(await container.logs({ stdout: true, stderr: true }));
  } finally {
    await removeContainer(container);
  }
}

/** Reads what `askVersions` returned. Undefined means that the node lacks this minor version of containerd. */
export function readVersions(output: string, minor: string): NodeVersions | undefined {
  const containerd = /^containerd \S+ v?(\d+\.\d+\.\d+)/m.exec(output)?.[1];
  const systemd = /^systemd (\d+)/m.exec(output)?.[1];
  if (!systemd) {
    throw new RigError(
      `The node for ${minor} did not report its versions. Check that PULLRIG_BASE is a Debian image for this engine. It printed:\n${output.trim()}`,
    );
  }
  return containerd?.startsWith(`${minor}.`) ? { containerd, systemd } : undefined;
}
