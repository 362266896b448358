// Checks a user's own image, and lists the blobs and manifests that the registry is to take.
import { posix } from "node:path";
import { z } from "zod";
import { messageOf, UsageError } from "../support/errors.js";
import type { ImageReference } from "../formats/image-reference.js";
import { mediaTypes } from "../services/media-types.js";
import type { OwnImage, SpooledBlob } from "../services/protocol.js";
import { chooseEntries, chooseSavedImage } from "./image-choice.js";
import {
  configSchema,
  indexSchema,
  manifestSchema,
  platformName,
  savedImagesSchema,
  type Descriptor,
  type ImageIndex,
  type SavedImage,
} from "./image-documents.js";
import {
  acceptedSources,
  blameUnreadable,
  openImageFiles,
  spoolFile,
  type ImageFile,
  type ImageFiles,
} from "./image-files.js";
import type { LabState } from "./lab-state.js";
import { fetchFromSpool } from "./spool.js";

const largestJsonBytes = 4 * 1024 ** 2;
const { oci, docker } = mediaTypes;
const plainLayerType = "application/vnd.oci.image.layer.v1.tar";
/** The names by which a `docker save` archive states a file's own digest. */
const digestInName = /^(?:sha256:)?([0-9a-f]{64})(?:\.json|\.tar\.gz)?$/;

/** A manifest or an index, with all that it needs. */
interface ManifestTree extends OwnImage {
  top: Descriptor;
  platforms: string[];
}

const blobPath = (digest: string): string => `blobs/${digest.replace(":", "/")}`;

function descriptorOf(mediaType: string, { digest, bytes }: SpooledBlob): Descriptor {
  return { mediaType, digest, size: bytes };
}

class ImageReader {
  /** The files that were asked for in vain, each with its platform where that is known. */
  private readonly absent: { path: string; platform?: string }[] = [];

  constructor(
    private readonly state: LabState,
    private readonly files: ImageFiles,
  ) {}

  async read(reference: ImageReference): Promise<OwnImage> {
    const tree = await this.chosenImage(reference);
    const wanted = `linux/${this.state.shared.placement.engine.architecture}`;
    const fits = (platform: string): boolean => `${platform}/`.startsWith(`${wanted}/`);
    if (tree?.platforms.some(fits)) return { blobs: tree.blobs, manifests: tree.manifests };
    const needed = this.absent.find(({ platform }) => (platform ? fits(platform) : !tree));
    const held = tree?.platforms.filter((platform) => !platform.startsWith("unknown")).join(", ") || "no platform";
    throw new UsageError(
      `${this.files.label}: it holds a whole image for ${held}, and the engine runs ${wanted}` +
        `${needed ? `, for which ${needed.path} is missing` : ""}. Build or pull it with --platform ${wanted}, and save it again.`,
    );
  }

  private async chosenImage(reference: ImageReference): Promise<ManifestTree | undefined> {
    const { label } = this.files;
    const indexFile = await this.files.get("index.json");
    const index = indexFile && (await this.parse(indexFile, "index.json", indexSchema));
    // Docker 25 lists an image that has no tag in manifest.json alone.
    if (index?.manifests.length) {
      const entries = chooseEntries(label, index.manifests, reference);
      if (entries.length === 1) return this.treeOf(entries[0]!);
      const unchanged = entries.length === index.manifests.length ? indexFile : undefined;
      return this.indexTree(oci.index, { ...index, manifests: entries }, unchanged);
    }
    const savedFile = await this.files.get("manifest.json");
    const saved = savedFile ? await this.parse(savedFile, "manifest.json", savedImagesSchema) : [];
    if (saved.length > 0) return this.savedTree(chooseSavedImage(label, saved, reference));
    throw new UsageError(
      `${label}: no index.json or manifest.json in it lists an image, so it is cut short or is something else. ${acceptedSources}`,
    );
  }

  /** Undefined if the source lacks a part of it. */
  private async treeOf(entry: Descriptor): Promise<ManifestTree | undefined> {
    const { mediaType } = entry;
    const platform = entry.platform && platformName(entry.platform);
    const path = blobPath(entry.digest);
    const file = await this.blob(entry, platform);
    if (!file) return undefined;
    if (mediaType === oci.index || mediaType === docker.index) {
      return this.indexTree(mediaType, await this.parse(file, path, indexSchema), file);
    }
    if (mediaType !== oci.manifest && mediaType !== docker.manifest) return undefined;

    const manifest = await this.parse(file, path, manifestSchema);
    const blobs: ImageFile[] = [];
    for (const part of [manifest.config, ...manifest.layers]) {
      const blob = await this.blob(part, platform);
      if (!blob) return undefined;
      blobs.push(blob);
    }
    const isImage = [oci.config, docker.config].includes(manifest.config.mediaType);
    const platforms = isImage ? [platform ?? (await this.platformOf(blobs[0]!))] : [];
    return { top: descriptorOf(mediaType, file), platforms, blobs, manifests: [{ ...file, mediaType }] };
  }

  /**
   * Docker's containerd store saves the whole index, but only the platforms that it has pulled. The registry refuses such
   * an index, so the rest are taken off it.
   */
  private async indexTree(
    mediaType: string,
    index: ImageIndex,
    original?: ImageFile,
  ): Promise<ManifestTree | undefined> {
    const trees: ManifestTree[] = [];
    const kept: Descriptor[] = [];
    for (const entry of index.manifests) {
      const tree = await this.treeOf(entry);
      if (!tree) continue;
      trees.push(tree);
      kept.push({ ...entry, ...tree.top });
    }
    if (trees.length === 0) return undefined;
    const isWhole = index.manifests.every(({ digest }, place) => digest === kept[place]?.digest);
    const file = (isWhole && original) || (await spoolFile(this.state, JSON.stringify({ ...index, manifests: kept })));
    return {
      top: descriptorOf(mediaType, file),
      platforms: trees.flatMap(({ platforms }) => platforms),
      blobs: trees.flatMap(({ blobs }) => blobs),
      manifests: [...trees.flatMap(({ manifests }) => manifests), { ...file, mediaType }],
    };
  }

  /** The older layout of `docker save` has no manifest, so one is made. */
  private async savedTree({ Config, Layers }: SavedImage): Promise<ManifestTree> {
    const configFile = await this.savedFile(Config);
    const config = await this.parse(configFile, Config, configSchema);
    const digests = config.rootfs?.diff_ids ?? [];
    if (digests.length !== Layers.length) {
      throw this.damaged(`manifest.json lists ${Layers.length} layers, and ${Config} lists ${digests.length}`);
    }
    const blobs = [configFile];
    const layers: Descriptor[] = [];
    for (const [place, path] of Layers.entries()) {
      const layer = await this.savedFile(path);
      const isCompressed = layer.packing === "gzip" || layer.packing === "zstd";
      if (!isCompressed) this.requireDigest(layer, path, digests[place]!);
      blobs.push(layer);
      layers.push(descriptorOf(isCompressed ? `${plainLayerType}+${layer.packing}` : plainLayerType, layer));
    }
    const mediaType = oci.manifest;
    const manifest = { schemaVersion: 2, mediaType, config: descriptorOf(oci.config, configFile), layers };
    const file = await spoolFile(this.state, JSON.stringify(manifest));
    const platforms = [platformName(config)];
    return { top: descriptorOf(mediaType, file), platforms, blobs, manifests: [{ ...file, mediaType }] };
  }

  private async savedFile(path: string): Promise<ImageFile> {
    const file = await this.files.get(path);
    if (!file) throw this.damaged(`${path} is missing`);
    const hex = digestInName.exec(posix.basename(path))?.[1];
    if (hex) this.requireDigest(file, path, `sha256:${hex}`);
    return file;
  }

  private async blob({ digest, size }: Descriptor, platform?: string): Promise<ImageFile | undefined> {
    const path = blobPath(digest);
    const file = await this.files.get(path);
    if (!file) {
      this.absent.push({ path, platform });
      return undefined;
    }
    if (file.bytes !== size) throw this.damaged(`${path} has ${file.bytes} bytes, and should have ${size}`);
    this.requireDigest(file, path, digest);
    return file;
  }

  private async platformOf(config: ImageFile): Promise<string> {
    return platformName(await this.parse(config, blobPath(config.digest), configSchema));
  }

  private requireDigest(file: ImageFile, path: string, digest: string): void {
    if (file.digest !== digest) throw this.damaged(`${path} has the digest ${file.digest}, and should have ${digest}`);
  }

  private async parse<T>(file: ImageFile, path: string, schema: z.ZodType<T>): Promise<T> {
    if (file.bytes > largestJsonBytes) throw this.damaged(`${path} is past the limit of 4 MiB for an image's JSON`);
    const text = (await fetchFromSpool(this.state, file)).toString();
    try {
      return schema.parse(JSON.parse(text));
    } catch (error) {
      const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
      const cause = issue ? `${issue.path.join(".") || "its top level"}: ${issue.message}` : messageOf(error);
      throw this.damaged(`${path} is not valid (${cause})`);
    }
  }

  private damaged(cause: string): UsageError {
    return new UsageError(`${this.files.label}: ${cause}. Save or copy the image again.`);
  }
}

/** Sends the image's files to the spool. */
export async function sendOwnImage(state: LabState, reference: ImageReference, from: string | URL): Promise<OwnImage> {
  if (!(from instanceof URL) && (typeof from !== "string" || from === "")) {
    throw new UsageError(`\`from\` takes a name, a path or a file URL. ${acceptedSources}`);
  }
  return openImageFiles(state, from)
    .then((files) => new ImageReader(state, files).read(reference))
    .catch(blameUnreadable);
}
