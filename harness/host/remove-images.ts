import type { Engine } from "../engine/connect.js";
import { imageLabel } from "../engine/images/index.js";
import { refusal } from "../engine/sweep.js";

/** Removes pullrig's images. Those that a container or someone else's image still needs are kept. */
export async function removeImages({ docker }: Engine): Promise<{ removed: number; kept: number }> {
  const ourNames = async (): Promise<string[]> =>
    (await docker.listImages({ filters: { label: [imageLabel] } }))
      // Newest first, so that an image goes before its parent.
      .toSorted((a, b) => b.Created - a.Created)
      .flatMap(({ Id, RepoTags }) => {
        const tags = (RepoTags ?? []).filter((tag) => tag !== "<none>:<none>");
        // An image that a user built on one of ours inherits our label.
        return tags.length > 0 ? tags.filter((tag) => tag.startsWith("pullrig/")) : [Id];
      });

  const names = await ourNames();
  for (const name of names) await refusal(docker.getImage(name).remove(), [404, 409]);
  const remaining = await ourNames();
  return { removed: names.filter((name) => !remaining.includes(name)).length, kept: remaining.length };
}
