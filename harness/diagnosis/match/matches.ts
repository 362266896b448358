// Finds what was written for a need, the nearest first.
import { posix } from "node:path";
import { maskPassword } from "../../formats/secrets/mask.js";
import { compareFile, rightPathFor } from "./compare-file.js";
import { compareSetting } from "./compare-setting.js";
import { costOf, exactFit, combinedFit, nearestOf, type Fit, type Search } from "./compare-words.js";
import { isSameRegistry } from "./same-registry.js";
import type { Match, Matching, Need, Puller, Spelling, Written } from "./spelling.js";
import { allWritten, keyBeside } from "./written.js";
import { firstOfEach } from "../../evidence/groups-of.js";

/** A setting whose slips cost more than this was not meant as that spelling. */
const highestCost = 4.5;

/** A certificate's file does not say what it is for, but its name and its key do. */
function mayServe({ file, path }: Written, { need, puller: { setup } }: Search): boolean {
  if (path.length > 0) return true;
  if (need.fileStem && posix.parse(file.path).name !== need.fileStem) return false;
  const isClients = keyBeside(file, setup) !== undefined || /client/i.test(posix.basename(file.path));
  if (need.want === "client-cert") return isClients;
  return !isClients && !/key/i.test(posix.basename(file.path)) && !setup.network.otherCas?.includes(file.path);
}

function isNearEnough(ofFile: Fit, ofSetting: Fit): boolean {
  const fit = combinedFit(ofFile, ofSetting);
  if (fit.needsHost && !fit.namesHost) return false;
  // An entry that leads to the very name that it is listed under is that registry's own, and no mirror.
  if (fit.slips.some(({ part, written }) => /^(host|port)$/.test(part) && isSameRegistry(written, fit.mirror ?? "")))
    return false;
  // A port that is wrong in two places is that of another registry on the same machine.
  if (fit.slips.filter(({ part }) => part === "port").length > 1) return false;
  // Another program's file has its own keys and hosts, so nothing but the place may differ.
  if (fit.isElsewhere) return fit.slips.every(({ part, line }) => !line && /^(file|folder|extension)$/.test(part));
  return costOf(fit) <= highestCost;
}

function matchesOfSpelling(candidates: readonly Written[], search: Search): Match[] {
  const { spelling, need, puller } = search;
  const patterns = typeof spelling.files === "function" ? spelling.files(puller) : spelling.files;
  return candidates.flatMap((written) => {
    if (Boolean(written.isFlag) === Boolean(patterns) || !mayServe(written, search)) return [];
    const ofSetting = compareSetting(written, search);
    if (!ofSetting) return [];
    const { path } = written.file;
    const inPlace = (pattern: string): (Fit & { rightPath: string }) | undefined => {
      const fit = compareFile(path, pattern, search);
      return fit && { ...fit, rightPath: rightPathFor(path, pattern, search) };
    };
    const ofFile = patterns ? nearestOf(patterns.map(inPlace)) : { ...exactFit, rightPath: path };
    if (!ofFile || !isNearEnough(ofFile, ofSetting)) return [];
    const rightPath = ofFile.slips.length > 0 ? ofFile.rightPath : path;
    return { ...written, ...combinedFit(ofFile, ofSetting), need, spelling, rightPath };
  });
}

/** Each written setting is taken as the one spelling that it is nearest to. */
export function matchesOf(spellings: readonly Spelling[], need: Need, puller: Puller, flags: Written[] = []): Match[] {
  const candidates = [...allWritten(puller.setup), ...flags];
  const applies = ({ versions, clients }: Spelling): boolean =>
    (!versions || puller.versionIs(versions)) && (clients?.includes(puller.setup.client) ?? true);
  const matches = spellings
    .filter(applies)
    .flatMap((spelling) => matchesOfSpelling(candidates, { need, spelling, puller }))
    .sort((one, other) => costOf(one) - costOf(other) || Number(one.isBroad ?? 0) - Number(other.isBroad ?? 0));
  // A certificate that a setting names is judged by that setting, unless only the setting has a slip.
  const isNamed = (certificate: Match): boolean =>
    matches.some(
      (one) =>
        posix.resolve(one.file.path, "..", one.value ?? "") === certificate.file.path &&
        (isExact(one) || !isExact(certificate)),
    );
  const counting = matches.filter((match) => !(match.path.length === 0 && isNamed(match)));
  return firstOfEach(counting, ({ file, path, line, value }) => [file.path, line, path, value]);
}

export function matchesFor(need: Need, matching: Pick<Matching, "spellings" | "flags">, puller: Puller): Match[] {
  const spellings = matching.spellings.filter(({ wants }) => wants.includes(need.want));
  const others = matching.spellings.filter(({ wants }) => wants.length === 0);
  const isAnotherSetting = (match: Match): boolean =>
    others.some((spelling) => compareSetting(match, { need, spelling, puller })?.slips.length === 0);
  return matchesOf(spellings, need, puller, matching.flags?.(puller)).filter((match) => !isAnotherSetting(match));
}

/** `collect` masks the value of a key that it does not know, so that value cannot be said anywhere else. */
export const isMasked = ({ value = "" }: Match): boolean => /\w/.test(value) && maskPassword(value) === value;

export const isExact = ({ slips }: Match): boolean => slips.length === 0;
