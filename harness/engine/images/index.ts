import type { Engine } from "../connect.js";
import type { OnProgress } from "./build-log.js";
import type { LabImage } from "./build.js";
import { ImageCatalog } from "./catalog.js";
import { allImageSpecs, imageLabel, sharedImageSpecs, type ImagePlan, type ImageSpec } from "./recipes.js";

export type { ImageSpec, LabImage };
export { allImageSpecs, imageLabel, sharedImageSpecs };

export interface ListedImage {
  /** Such as "node 1.7". */
  name: string;
  tag: string;
  present: boolean;
  /** In bytes, with the layers that it shares with others. */
  size?: number;
  /** Ours, but not what today's files and settings would build. Another run may still be using it. */
  superseded: boolean;
}

/** Returns the images in the order asked for, and builds those that the engine lacks. */
export async function ensureImages(
  engine: Engine,
  specs: readonly ImageSpec[],
  onProgress?: OnProgress,
): Promise<LabImage[]> {
  const catalog = new ImageCatalog(engine, onProgress);
  const images = specs.map((spec) => catalog.ensure(spec));
  // After one failure the others finish, so that none is left running and their work is kept.
  await Promise.allSettled(images);
  return Promise.all(images);
}

function lineage(plan: ImagePlan): string[] {
  return [plan.tag, ...(typeof plan.parent === "object" ? lineage(plan.parent) : [])];
}

/** Each image that a full run needs, and then our others. An image with no tag is listed by its id. */
export async function listImages(engine: Engine): Promise<ListedImage[]> {
  const catalog = new ImageCatalog(engine);
  const needed = await Promise.all(
    allImageSpecs.map(async (spec) => {
      const plan = catalog.plan(spec);
      return { plan, tag: (await catalog.find(spec))?.tag ?? plan.tag };
    }),
  );
  const current = new Set(needed.flatMap(({ plan, tag }) => [tag, ...lineage(plan)]));
  const held = (await engine.docker.listImages({ filters: { label: [imageLabel] } })).map((image) => {
    const tags = (image.RepoTags ?? []).filter((tag) => tag !== "<none>:<none>");
    // An image that a user built on one of ours has our label too.
    const ours = tags.length > 0 ? tags.filter((tag) => tag.startsWith("pullrig/")) : [image.Id];
    return { name: image.Labels[imageLabel] ?? "", tags: ours, size: image.Size };
  });
  return [
    ...needed.map(({ plan: { name }, tag }) => {
      const size = held.find(({ tags }) => tags.includes(tag))?.size;
      return { name, tag, present: size !== undefined, size, superseded: false };
    }),
    ...held
      .filter(({ tags }) => !tags.some((tag) => current.has(tag)))
      .flatMap(({ name, size, tags: [tag] }) =>
        // Only the user knows whether a build of their own is still wanted.
        tag ? [{ name, tag, size, present: true, superseded: !tag.startsWith("pullrig/given:") }] : [],
      ),
  ];
}
