// Which of a source's images is published: its only one, or else the one that has the name being published.
import { UsageError } from "../support/errors.js";
import { formatReference, parseReference, type ImageReference } from "../formats/image-reference.js";
import { platformName, type Descriptor, type SavedImage } from "./image-documents.js";

function isNameOf(reference: ImageReference, name: string): boolean {
  // An OCI layout may name an image by a tag alone.
  if (name === (reference.tag ?? "latest")) return true;
  try {
    return formatReference(parseReference(name)) === formatReference({ ...reference, digest: undefined });
  } catch {
    return false;
  }
}

function severalImages(label: string, names: string[]): UsageError {
  return new UsageError(
    `${label}: it holds several images (${names.join(", ")}). Publish under the name of one, or save that one alone.`,
  );
}

export function chooseSavedImage(label: string, images: SavedImage[], reference: ImageReference): SavedImage {
  const named = images.filter(({ RepoTags }) => RepoTags.some((name) => isNameOf(reference, name)));
  const [chosen, ...others] = named.length > 0 ? named : images;
  if (chosen && others.length === 0) return chosen;
  const names = images.flatMap(({ RepoTags, Config }) => (RepoTags.length > 0 ? RepoTags : [Config]));
  throw severalImages(label, names);
}

function nameOf({ annotations }: Descriptor): string {
  return annotations?.["io.containerd.image.name"] ?? annotations?.["org.opencontainers.image.ref.name"] ?? "";
}

function arePlatformsOfOneImage(entries: Descriptor[]): boolean {
  if (new Set(entries.map(nameOf)).size > 1 || entries.some(({ platform }) => !platform)) return false;
  // Attestations have the platform unknown/unknown.
  const platforms = entries.map(({ platform = {} }) => platformName(platform)).filter((name) => !/^unknown/.test(name));
  return new Set(platforms).size === platforms.length;
}

/** Gives one entry of index.json, or several if it lists the image's platforms itself. */
export function chooseEntries(label: string, listed: Descriptor[], reference: ImageReference): Descriptor[] {
  // containerd lists signatures and the like beside the image that they are about.
  const images = listed.filter(({ annotations }) => !annotations?.["io.containerd.manifest.subject"]);
  const named = images.filter((entry) => isNameOf(reference, nameOf(entry)));
  // An image with two tags is listed twice.
  const entries = [...new Map((named.length > 0 ? named : images).map((entry) => [entry.digest, entry])).values()];
  if (entries.length === 1 || arePlatformsOfOneImage(entries)) return entries;
  const names = images.map((entry) => nameOf(entry) || entry.digest);
  throw severalImages(label, names);
}
