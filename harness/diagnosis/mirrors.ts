import { canBeLabHost } from "../formats/image-reference.js";
import { parseAddress } from "../formats/registry-address.js";
import { runtimeOf } from "./runtimes/index.js";
import type { Setup } from "./setup.js";

/** The mirrors that the files name, as `HOST[:PORT]`, and whether each is plain HTTP. */
export function namedMirrors(setup: Pick<Setup, "runtime" | "files">): Map<string, boolean> {
  const urls = runtimeOf(setup)
    .mirrorUrls(setup.files)
    .flatMap((url) => parseAddress(url) ?? []);
  return new Map(
    urls.filter(({ hostname }) => canBeLabHost(hostname)).map(({ host, protocol }) => [host, protocol === "http:"]),
  );
}
