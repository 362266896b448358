// Most labs publish the same few images, with no files of their own. Each is built and pushed once in a run.
import type { ImageRequest } from "../protocol.js";
import { copyRepository } from "./distribution.js";
import { pushImage } from "./push.js";
import { Spool } from "./spool.js";
import { buildImage, type Native } from "./test-image.js";

const owner = "plain";
const pushed = new Map<string, { repository: string; digest: Promise<string> }>();

async function buildAndPush(request: ImageRequest, native: Native, repository: string): Promise<string> {
  return pushImage(owner, repository, request, await buildImage(request, native, new Spool(owner)));
}

/** Makes a new repository with the image, and gives its digest. Undefined if the image has to be pushed there instead. */
export async function copyPlainImage(request: ImageRequest, native: Native, to: string): Promise<string | undefined> {
  if (request.files.length > 0) return undefined;
  const key = JSON.stringify({ ...request, contents: undefined });
  const repository = `${owner}/${pushed.size}`;
  const original = pushed.get(key) ?? { repository, digest: buildAndPush(request, native, repository) };
  pushed.set(key, original);
  const digest = await original.digest;
  return copyRepository(original.repository, to) ? digest : undefined;
}
