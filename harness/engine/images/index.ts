import type { Engine } from "../connect.js";
import type { OnProgress } from "./build-log.js";
import { ImageBuilder, type LabImage } from "./build.js";
import { allImageSpecs, imageLabel, planImage, type ImagePlan, type ImageSpec } from "./recipes.js";
import { baseSetting, mirrorSetting } from "./settings.js";

export type { ImageSpec, LabImage };
export { allImageSpecs, imageLabel };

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

function plansFor(engine: Engine, specs: readonly ImageSpec[]): ImagePlan[] {
  const settings = { base: baseSetting(engine.kind), architecture: engine.architecture };
  return specs.map((spec) => planImage(spec, settings));
}

/** Returns the images in the order asked for, and builds those that the engine lacks. */
export async function ensureImages(
  engine: Engine,
  specs: readonly ImageSpec[],
  onProgress?: OnProgress,
): Promise<LabImage[]> {
  // A bad mirror is refused before any work starts.
  mirrorSetting();
  const builder = new ImageBuilder(engine.docker, onProgress);
  const images = plansFor(engine, specs).map((plan) => builder.ensure(plan));
  // After one failure the others finish, so that none is left running and their work is kept.
  await Promise.allSettled(images);
  return Promise.all(images);
}

function lineage(plan: ImagePlan): string[] {
  return [plan.tag, ...(typeof plan.parent === "object" ? lineage(plan.parent) : [])];
}

/** Each image that a full run needs, and then the superseded ones. An image with no tag is listed by its id. */
export async function listImages(engine: Engine): Promise<ListedImage[]> {
  const plans = plansFor(engine, allImageSpecs);
  const current = new Set(plans.flatMap(lineage));
  const held = (await engine.docker.listImages({ filters: { label: [imageLabel] } })).flatMap((image) => {
    const tags = (image.RepoTags ?? []).filter((tag) => tag !== "<none>:<none>");
    // An image that a user built on one of ours has our label too.
    const ours = tags.length > 0 ? tags.filter((tag) => tag.startsWith("pullrig/")) : [image.Id];
    return ours.map((tag) => ({ name: image.Labels[imageLabel] ?? "", tag, size: image.Size }));
  });
  return [
    ...plans.map(({ name, tag }) => {
      const size = held.find((image) => image.tag === tag)?.size;
      return { name, tag, present: size !== undefined, size, superseded: false };
    }),
    ...held.filter(({ tag }) => !current.has(tag)).map((image) => ({ ...image, present: true, superseded: true })),
  ];
}
