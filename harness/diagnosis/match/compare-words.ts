// Compares one written word with one word of a spelling: a key, a table's name, a folder or a value.
import { distance } from "fastest-levenshtein";
import { plainText } from "../../formats/text.js";
import { compareRegistries, isOneEditApart, isSameRegistry, type Likeness } from "./same-registry.js";
import type { Need, Part, Puller, Slip, Spelling } from "./spelling.js";

export interface Search {
  need: Need;
  spelling: Spelling;
  puller: Puller;
}

/** How a piece of what was written fits its piece of a spelling. */
export interface Fit {
  slips: Slip[];
  /** It has the very name that is wanted for `<registry>` or `<host>`. */
  namesHost?: boolean;
  /** It names something else where the registry belongs, so another piece must name the host. */
  needsHost?: boolean;
  mirror?: string;
  isBroad?: boolean;
  isElsewhere?: boolean;
}

export const exactFit: Fit = { slips: [] };

export function slipped(part: Part, written: string, right: string, isCorrectable = true): Fit {
  return { slips: [{ part, written, right, isCorrectable }] };
}

export function combinedFit(...fits: Fit[]): Fit {
  return Object.assign({}, ...fits, { slips: fits.flatMap(({ slips }) => slips) }) as Fit;
}

export function costOf({ slips, needsHost, isElsewhere }: Fit): number {
  // An address with another scheme may be just what its author meant, so any other slip is likelier.
  const costs = slips.map(({ part, isCorrectable }) =>
    isCorrectable ? (part === "scheme" ? 1.75 : 1) : part === "table" ? 2 : 1.5,
  );
  const ofSlips = costs.reduce((sum, cost) => sum + cost, 0);
  return ofSlips + (needsHost ? 1 : 0) + (isElsewhere ? 2 : 0);
}

export function nearestOf<One extends Fit>(fits: (One | undefined)[]): One | undefined {
  return fits.filter((fit) => fit !== undefined).sort((one, other) => costOf(one) - costOf(other))[0];
}

const lettersOf = (word: string): string => word.toLowerCase().replace(/[^a-z\d]/g, "");

export function isTypo(written: string, right: string): boolean {
  const [theirs, ours] = [lettersOf(written), lettersOf(right)];
  if (theirs === ours) return true;
  if (ours.length < 4 || Math.abs(theirs.length - ours.length) > 3) return false;
  const singular = (word: string): string => word.replace(/(ies|y|s)$/, "");
  if (singular(theirs) === singular(ours) || isOneEditApart(theirs, ours)) return true;
  return ours.length >= 8 && distance(theirs, ours) <= 2;
}

/** The names that different programs give one setting, and that people carry from one to another. */
const synonyms = [
  "skipverify insecureskipverify insecure tlsskipverify skiptlsverify insecureskiptlsverify",
  "ca cafile cacert cacerts capath rootca",
  "endpoint endpoints url urls mirror mirrors server",
  "username user login",
  "password pass passwd",
  "certfile cert clientcert",
].map((line) => line.split(" "));

export function isMeantAsKey(written: string, right: string): boolean {
  const isSynonym = (names: string[]): boolean => [written, right].every((key) => names.includes(lettersOf(key)));
  return isTypo(written, right) || synonyms.some(isSynonym);
}

export const isPlaceholder = (word: string): boolean => /<(registry|host|mirror)>$/.test(word);

const partsByLikeness: Record<Exclude<Likeness, "exact">, Part> = {
  quoting: "quoting",
  scheme: "scheme",
  alias: "host",
  port: "port",
  host: "host",
};

/** People write these where they mean every registry. */
const everyRegistry = /^(\*|_?default_?)$/;

function compareName(written: string, wanted: string, isRegistry: boolean, search: Search): Fit | undefined {
  const { spelling, puller, need } = search;
  const likeness = compareRegistries(written, wanted);
  if (likeness === "exact") return { ...exactFit, namesHost: true };
  if (spelling.covers?.(written, wanted, puller))
    return { ...exactFit, ...(likeness ? { namesHost: true } : { isBroad: true }) };
  if (likeness === "port") {
    // A registry at another port has mirrors of its own.
    const isAnother = need.want === "mirror" && /[:_]\d+_?$/.test(written);
    return { ...slipped("port", written, wanted, false), ...(isAnother && { needsHost: true }) };
  }
  // A name with a path may be meant for those images alone.
  if (likeness) return slipped(partsByLikeness[likeness], written, wanted, !/\w\/(?!v2\b)\w/.test(written));
  if (written.split(/[,;\s]+/).includes(wanted)) return slipped("quoting", written, wanted, false);
  // A mirror's setting is often listed under the registry that it mirrors, and the reverse.
  const isMirror = (): boolean => puller.setup.files.some(({ content }) => content.includes(need.host));
  const counterpart = isRegistry ? need.host : puller.image.registry;
  if (everyRegistry.test(written) || (isSameRegistry(written, counterpart) && isMirror()))
    return slipped("host", written, wanted, false);
  return isRegistry ? { ...slipped("host", written, wanted, !/[.:]/.test(written)), needsHost: true } : undefined;
}

function compareUrl(written: string, scheme: string, wanted: string, search: Search): Fit | undefined {
  const unquoted = plainText(written).replace(/["'\s]/g, "");
  const [, theirs = "", authority = "", path = ""] = /^([a-z]{3,6}(?::\/+|\/\/))?([^/]*)(.*)$/is.exec(unquoted)!;
  const name = theirs === "http://" && !wanted.endsWith(":80") ? authority.replace(/:80$/, "") : authority;
  // In a URL, capitals and a default port change nothing.
  const isSame = theirs !== "" && isSameRegistry(name, wanted);
  const fit = compareName(isSame ? wanted : name, wanted, false, search);
  if (!fit || (scheme === "https://" && theirs === "http://")) return undefined;
  const accepted = scheme === "http://" ? [scheme] : ["", "http://", "https://"];
  if (!accepted.includes(theirs)) {
    const right = `${scheme === "any://" ? (theirs.includes("s") ? "https://" : "http://") : scheme}${authority}${path}`;
    return fit.slips.length === 0 ? slipped("scheme", written, right) : undefined;
  }
  if (unquoted !== written && fit.slips.length === 0) return slipped("quoting", written, unquoted);
  if (
    fit.slips.some(({ part }) => part === "host") &&
    isSameRegistry(name, search.puller.image.registry) &&
    !isSameRegistry(name, wanted)
  )
    return scheme === "http://" ? undefined : slipped("host", written, theirs + wanted + path, false);
  return { ...fit, slips: fit.slips.map((slip) => ({ ...slip, written, right: theirs + wanted + path })) };
}

function compareMirror(written: string, { puller }: Search): Fit | undefined {
  const mirror = plainText(written).replace(/["']/g, "").trim();
  const isAddress = /^(\w+:\/\/\S+|[\w-]+[.:]\S+)$/.test(mirror);
  // The registry's own name by plain HTTP is another way to it.
  if (!isAddress || (isSameRegistry(mirror, puller.image.registry) && !mirror.startsWith("http://"))) return undefined;
  return { ...(mirror === written ? exactFit : slipped("quoting", written, mirror)), mirror };
}

/** `placeholder` is one of those that `Spelling` lists, such as `http://<host>`. */
export function compareAddress(written: string, placeholder: string, search: Search): Fit | undefined {
  const [, scheme, name] = /^(.*)<(\w+)>$/.exec(placeholder)!;
  if (name === "mirror") return compareMirror(written, search);
  const wanted = name === "registry" ? search.puller.image.registry : search.need.host;
  return scheme
    ? compareUrl(written, scheme, wanted, search)
    : compareName(written, wanted, name === "registry", search);
}
