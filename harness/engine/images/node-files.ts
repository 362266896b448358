// Files that are made from a node's image by a build, so that they are cached as images are and the lab stays offline.
import { posix } from "node:path";
import { pipeline } from "node:stream";
import { tarStream } from "../../support/libraries.js";
import type { Placement } from "../container.js";
import { ownerLabels } from "../ownership.js";
import { removeContainer } from "../sweep.js";
import { mistakeIn } from "./own-nodes.js";
import { planLayer, type ImagePlan, type NodeFilesSpec, type PlanSettings } from "./recipes.js";

export function planNodeFiles({ node, debs }: NodeFilesSpec, settings: PlanSettings): ImagePlan {
  if (!debs) return { ...planLayer("own-release", node, {}, settings), name: "a release of containerd" };
  return {
    ...planLayer("own-debs", node, { PACKAGES: debs.join(" ") }, settings),
    name: `a Debian mirror of ${debs.slice(0, 3).join(", ")}${debs.length > 3 ? " and more" : ""}`,
    usersMistake: (output) => mistakeIn(output, { packages: debs }),
  };
}

/** Each file of such an image, which must be read to its end before the next is asked for. */
export async function* readNodeFiles(
  { engine, runId }: Placement,
  image: string,
): AsyncGenerator<[name: string, contents: AsyncIterable<Buffer>]> {
  // The container is never started. The engine gives out files only from a container.
  const container = await engine.docker.createContainer({
    Image: image,
    Labels: ownerLabels(runId),
    HostConfig: { NetworkMode: "none" },
  });
  try {
    const entries = tarStream().extract();
    // An error in either stream ends the loop below.
    pipeline(
      await container.getArchive({ path: "/opt/pullrig/files" }),
      entries as unknown as NodeJS.WritableStream,
      () => {},
    );
    for await (const entry of entries) {
      if (entry.header.type === "file") yield [posix.basename(entry.header.name), entry as AsyncIterable<Buffer>];
      entry.resume();
    }
  } finally {
    await removeContainer(container);
  }
}
