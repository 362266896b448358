import { messageOf, RigError, UsageError } from "../../support/errors.js";
import type { Engine } from "../connect.js";
import { builtInVersions, upstreamVersions } from "../../support/versions.js";
import type { OnProgress } from "./build-log.js";
import { ImageCatalog } from "./catalog.js";
import { allImageSpecs, imageLabel, lineage, sharedImageSpecs, type ImageSpec, type LabImage } from "./recipes.js";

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

/**
 * Returns the images in the order asked for, and builds those that the engine lacks. After a failure the others are
 * still built, and handed to `onReady`; the error then names each cause once.
 */
export async function ensureImages(
  engine: Engine,
  specs: readonly ImageSpec[],
  onProgress?: OnProgress,
  onReady: (image: LabImage) => void = () => {},
): Promise<LabImage[]> {
  const catalog = new ImageCatalog(engine, { onProgress });
  const outcomes = await Promise.allSettled(specs.map((spec) => catalog.ensure(spec)));
  const images = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
  const errors = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason as unknown] : []));
  for (const image of images) onReady(image);
  if (errors.length === 0) return images;

  const causes = [...new Set(errors.map(messageOf))].join("\n\n");
  if (errors.some((error) => error instanceof UsageError)) throw new UsageError(causes);
  throw new RigError(
    specs.length > 1 ? `${errors.length} of ${specs.length} images could not be built.\n\n${causes}` : causes,
  );
}

/** Whether a label such as "2.3" can run with no download of containerd: it is built in, loaded or cached. */
export async function needsNoDownload(engine: Engine, label: string): Promise<boolean> {
  const upstream = upstreamVersions.find((version) => version.label === label);
  return upstream
    ? new ImageCatalog(engine).holdsRelease(upstream.release)
    : builtInVersions.some((version) => version.label === label);
}

/** Each image that a default run needs, the upstream versions that are built, and then our others. An image with no tag is listed by its id. */
export async function listImages(engine: Engine): Promise<ListedImage[]> {
  const catalog = new ImageCatalog(engine);
  const needed = await Promise.all(
    allImageSpecs.map(async (spec) => {
      const plan = catalog.plan(spec);
      return { plan, tag: (await catalog.find(spec))?.tag ?? plan.tag };
    }),
  );
  const named = needed.map(({ plan: { name }, tag }) => ({ name, tag }));
  // One at a time, as each holds its binaries in memory.
  for (const { label, release } of upstreamVersions) {
    const image = await catalog.findRelease(release);
    if (image) named.push({ name: `node ${label}`, tag: image.tag });
  }
  const current = new Set([...named.map(({ tag }) => tag), ...needed.flatMap(({ plan }) => lineage(plan))]);
  const held = (await engine.docker.listImages({ filters: { label: [imageLabel] } })).map((image) => {
    const tags = (image.RepoTags ?? []).filter((tag) => tag !== "<none>:<none>");
    // An image that a user built on one of ours has our label too.
    const ours = tags.length > 0 ? tags.filter((tag) => tag.startsWith("pullrig/")) : [image.Id];
    return { name: image.Labels[imageLabel] ?? "", tags: ours, size: image.Size };
  });
  return [
    ...named.map(({ name, tag }) => {
      const size = held.find(({ tags }) => tags.includes(tag))?.size;
      return { name, tag, present: size !== undefined, size, superseded: false };
    }),
    ...held
      .filter(({ tags }) => !tags.some((tag) => current.has(tag)))
      .flatMap(({ name, size, tags: [tag] }) =>
        // Only the user knows whether a build or a node of their own is still wanted.
        tag ? [{ name, tag, size, present: true, superseded: !/^pullrig\/(given:|kubernetes:|own-)/.test(tag) }] : [],
      ),
  ];
}
