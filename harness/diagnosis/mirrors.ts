import { canBeLabHost, parseReference } from "../formats/image-reference.js";
import { parseAddress } from "../formats/registry-address.js";
import { matchesOnAnyVersion } from "./match/any-version.js";
import { isExact, isMasked } from "./match/matches.js";
import type { Match } from "./match/spelling.js";
import { runtimeOf } from "./runtimes/index.js";
import type { Setup } from "./setup.js";

/** The mirrors of the image's registry that are written only with a slip, so that the runtime never asks them. */
function slippedMirrors(setup: Setup): Match[] {
  const matches = matchesOnAnyVersion({ want: "mirror", host: parseReference(setup.image).registry }, setup);
  return matches
    .filter((match) => !isMasked(match))
    .filter(({ mirror }) => !matches.some((other) => isExact(other) && other.mirror === mirror));
}

function byHost(addresses: string[]): Map<string, boolean> {
  const urls = addresses.flatMap((url) => parseAddress(url) ?? []);
  return new Map(
    urls.filter(({ hostname }) => canBeLabHost(hostname)).map(({ host, protocol }) => [host, protocol === "http:"]),
  );
}

/** The mirrors that the files name or were meant to, as `HOST[:PORT]`, and whether each is plain HTTP. */
export function namedMirrors(setup: Setup): Map<string, boolean> {
  return byHost([...slippedMirrors(setup).map(({ mirror }) => mirror!), ...runtimeOf(setup).mirrorUrls(setup.files)]);
}

/** The mirrors that a pull may have asked. That includes those of a distribution's own config, which only looks misplaced. */
export function askableMirrors(setup: Setup): string[] {
  const slipped = byHost(slippedMirrors(setup).flatMap(({ mirror, isElsewhere }) => (isElsewhere ? [] : mirror!)));
  return [...byHost(runtimeOf(setup).mirrorUrls(setup.files)).keys()].filter((name) => !slipped.has(name));
}
