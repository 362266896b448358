import { randomUUID } from "node:crypto";
import type Docker from "dockerode";
import { within } from "../../deadline.js";
import { RigError } from "../../errors.js";
import { ownerLabels } from "../ownership.js";
import { removeContainer } from "../sweep.js";
import type { ImagePlan } from "./recipes.js";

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

/** Reads what `askVersions` returned, and refuses a suite that has moved on from the version table. */
export function checkVersions(output: string, plan: Pick<ImagePlan, "suite" | "containerd">): NodeVersions {
  const [, containerd, minor] = /^containerd \S+ v?((\d+\.\d+)\.\d+)/m.exec(output) ?? [];
  const systemd = /^systemd (\d+)/m.exec(output)?.[1];
  if (!containerd || !systemd) {
    throw new RigError(
      `The ${plan.suite} node did not report its versions. Check that PULLRIG_BASE is a Debian image for this engine. It printed:\n${output.trim()}`,
    );
  }
  if (minor !== plan.containerd) {
    throw new RigError(
      `Debian ${plan.suite} gave containerd ${containerd}, but images/versions.json expects ${plan.containerd}. ` +
        `Change that row's label to "${minor}", or set PULLRIG_MIRROR to a snapshot that still has ${plan.containerd}, ` +
        "or leave this version out with --containerd.",
    );
  }
  return { containerd, systemd };
}
