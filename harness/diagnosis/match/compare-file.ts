// Compares a file's path with one at which a spelling is read.
import { posix } from "node:path";
import { isInTrustStore } from "../sanitize/destinations.js";
import { compareAddress, exactFit, isPlaceholder, isTypo, combinedFit, slipped } from "./compare-words.js";
import type { Fit, Search } from "./compare-words.js";
import { isSameRegistry } from "./same-registry.js";

const stemOf = (name: string): string => name.replace(/(\.(toml|conf|json|ya?ml|crt|pem))?\.[a-z]+$/i, "");
const elsewhere = (fit: Fit): Fit => ({ ...fit, isElsewhere: true });

/** The path that the file should have. */
export function rightPathFor(path: string, pattern: string, { need, puller }: Search): string {
  return pattern
    .replace("*", () => stemOf(posix.basename(path)))
    .replace("<registry>", () => puller.image.registry)
    .replace("<host>", () => need.host);
}

function compareFolder(written: string, right: string): Fit {
  if (written === right) return exactFit;
  const [theirs, ours] = [written.split("/"), right.split("/")];
  const withoutDotD = (name: string): string => name.replace(/\.d$/, "");
  const differing = ours.flatMap((name, at) => (name === theirs[at] ? [] : [[theirs[at] ?? "", name] as const]));
  // Folders such as containerd and containers, or k3s and k0s, belong to different programs.
  const isOthers = differing.some((names) => names.every((name) => /^(container[ds]|k[03]s|rke2?)$/.test(name)));
  const isNear = differing.every(([one, other]) => isTypo(one, other) || isTypo(withoutDotD(one), withoutDotD(other)));
  return theirs.length === ours.length && differing.length === 1 && isNear && !isOthers
    ? slipped("folder", written, right)
    : elsewhere(slipped("folder", written, right, false));
}

function compareFileName(written: string, pattern: string): Fit {
  const right = pattern.replace("*", () => stemOf(written));
  if (written === right || (pattern.startsWith("*") && written.endsWith(pattern.slice(1)))) return exactFit;
  if (stemOf(written) === stemOf(right)) return slipped("extension", written, right);
  const isNear = isTypo(stemOf(written), stemOf(right));
  return isNear ? slipped("file", written, right) : elsewhere(slipped("file", written, right, false));
}

/** The host's folder may also be missing, or have folders of its own. */
function compareHostsFolder(path: string, root: string, placeholder: string, search: Search): Fit | undefined {
  const { dir, base } = posix.parse(path);
  const right = posix.dirname(rightPathFor(path, `${root}/${placeholder}/${base}`, search));
  const wanted = posix.basename(right);
  if (dir === root) {
    const isForAnother = /\.[a-z]/i.test(stemOf(base)) && !compareAddress(stemOf(base), "<host>", search);
    return isForAnother ? undefined : slipped("folder", dir, right, false);
  }
  const ofRoot = compareFolder(posix.dirname(dir), root);
  const ofHost = compareAddress(posix.basename(dir), placeholder, search);
  if (ofHost && !(ofHost.needsHost && ofRoot.isElsewhere)) return combinedFit(ofRoot, ofHost);
  const isNamed = [...dir.split("/"), stemOf(base)].some((name) => isSameRegistry(name, wanted));
  const misplaced = slipped("folder", dir, right, false);
  if (isNamed && dir.startsWith(`${root}/`)) return misplaced;
  return elsewhere(isNamed ? misplaced : { ...misplaced, needsHost: true });
}

/** For a pattern that has no host in it. */
export function comparePaths(path: string, pattern: string): Fit {
  const [theirs, ours] = [posix.parse(path), posix.parse(pattern)];
  return combinedFit(compareFolder(theirs.dir, ours.dir), compareFileName(theirs.base, ours.base));
}

export function compareFile(path: string, pattern: string, search: Search): Fit | undefined {
  if (isInTrustStore(path)) return undefined;
  const [theirs, ours] = [posix.parse(path), posix.parse(pattern)];
  const ofName = compareFileName(theirs.base, ours.base);
  if (!isPlaceholder(ours.dir)) return comparePaths(path, pattern);
  const ofFolder = compareHostsFolder(path, posix.dirname(ours.dir), posix.basename(ours.dir), search);
  // Whatever lies in a host's folder is for that host.
  const isInPlace = ofFolder && !ofFolder.isElsewhere && ofName.isElsewhere;
  return ofFolder && combinedFit(ofFolder, isInPlace ? slipped("file", theirs.base, ours.base) : ofName);
}
