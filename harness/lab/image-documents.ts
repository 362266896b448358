// The JSON in an OCI layout or a `docker save` archive, as far as publishing needs it.
import { z } from "zod";

const digest = z.string().regex(/^sha256:[0-9a-f]{64}$/, "expected sha256: and 64 hexadecimal digits");
const platform = z.looseObject({ os: z.string().optional(), architecture: z.string().optional() });

/** Go writes an empty list as null. */
function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

const descriptor = z.looseObject({
  mediaType: z.string(),
  digest,
  size: z.number(),
  platform: platform.optional(),
  annotations: z.record(z.string(), z.string()).optional(),
});

export const indexSchema = z.looseObject({ schemaVersion: z.literal(2), manifests: listOf(descriptor) });
export const manifestSchema = z.object({ schemaVersion: z.literal(2), config: descriptor, layers: listOf(descriptor) });
export const configSchema = platform.extend({ rootfs: z.object({ diff_ids: listOf(digest) }).optional() });
/** The manifest.json of `docker save`. */
export const savedImagesSchema = listOf(
  z.object({ Config: z.string(), RepoTags: listOf(z.string()), Layers: listOf(z.string()) }),
);

export type Descriptor = z.output<typeof descriptor>;
export type ImageIndex = z.output<typeof indexSchema>;
export type SavedImage = z.output<typeof savedImagesSchema>[number];

export function platformName({ os = "unknown", architecture = "unknown", variant }: z.output<typeof platform>): string {
  return [os, architecture, ...(typeof variant === "string" && variant ? [variant] : [])].join("/");
}
