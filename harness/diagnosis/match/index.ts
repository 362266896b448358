// The one matcher: it finds the nearest thing that was written for what a pull needed, and blames the part that differs.
import { firstFound } from "../../support/first-found.js";
import type { CauseCheck, PullAnalysis } from "../analysis/analysis.js";
import { blame } from "../analysis/blame.js";
import type { Diagnosis, Remedy } from "../findings.js";
import { corrected } from "./correct.js";
import { describeSlips } from "./describe.js";
import { acceptingLogin } from "./login.js";
import { isExact, isMasked, matchesFor, matchesOf } from "./matches.js";
import { misspeltImage, misspeltMirror } from "./misspelt-name.js";
import { needsOf, wasMissed } from "./needs.js";
import { isSameRegistry } from "./same-registry.js";
import type { Match, Matching, Need } from "./spelling.js";
import { writtenBeside } from "./written.js";

type Ways = Omit<Matching, "spellings">;

function byRemedies({ need, mirror }: Match, analysis: PullAnalysis): Remedy | undefined {
  const { remedies } = analysis.runtime;
  if (need.want === "plain-http") return remedies.allowPlainHttp(analysis, need.host);
  return mirror ? remedies.useMirror(analysis, mirror) : undefined;
}

/** The correction counts only if the setting is then spelt exactly. */
function inPlace(match: Match, analysis: PullAnalysis, { flags, mayCorrect }: Ways): Remedy | undefined {
  const { slips, spelling, need, path, rightPath } = match;
  // A host's own file can be copied, but a whole config would bring other settings with it.
  const canBeCopied = path.length === 0 || (rightPath.includes(`/${analysis.image.registry}/`) && !match.isElsewhere);
  if (!slips.every(({ isCorrectable, line }) => isCorrectable || (!line && canBeCopied))) return undefined;
  const setup = (mayCorrect?.(match, analysis) ?? true) && corrected(match, analysis.setup);
  if (!setup) return undefined;
  const puller = { ...analysis, setup };
  const isMended = matchesOf([spelling], need, puller, flags?.(puller)).some(
    (one) => isExact(one) && one.file.path === rightPath && one.line === match.line,
  );
  const touches = slips.flatMap(({ part, written, right }) => (/^(key|table)$/.test(part) ? [written, right] : []));
  return isMended ? { setup, touches } : undefined;
}

/** Blames the first part of the match that differs from its spelling. */
export function blameSlip(match: Match, analysis: PullAnalysis, ways: Ways = {}): Diagnosis {
  const { part, line } = match.slips[0]!;
  const satisfy = isMasked(match) && match.need.want !== "login" ? undefined : (ways.satisfy ?? byRemedies);
  const remedy = inPlace(match, analysis, ways) ?? satisfy?.(match, analysis);
  const { codes, codeOfFolder } = match.spelling;
  const isOfFolder = !line && (part !== "extension" || match.path.length > 0);
  const code = (isOfFolder ? codeOfFolder : undefined) ?? codes?.[part] ?? `slip-${part}`;
  return {
    ...blame(code, { file: match.file, line }, describeSlips(match, analysis.setup)),
    ...(remedy && { remedy }),
  };
}

/** Whether a setting that counted already does what the slipped one was for. */
function replaces(counted: Match, slipped: Match): boolean {
  if (counted.isBroad && counted.mirror) return isSameRegistry(counted.mirror, slipped.mirror!);
  // A login has several keys, and needs them all.
  const isBeside = writtenBeside(counted).some(({ file, line }) => file === slipped.file && line === slipped.line);
  return !(counted.need.want === "login" && isBeside && slipped.line !== counted.line);
}

/** A proxy was meant to carry the pull and did not, which is reason enough for it to fail. */
function lacksItsProxy({ proxyFailed, setup }: PullAnalysis): boolean {
  return proxyFailed && setup.network.proxy.basis !== "placeholder";
}

/** A mirror that may serve another program is blamed only if nothing else was meant to reach the registry. */
function isBesideThePoint(match: Match, matching: Matching, analysis: PullAnalysis): boolean {
  if (match.mirror === undefined) return false;
  const registryAnswered = /certificate|^registry-(?!blocked)|not-found/.test(analysis.failure ?? "");
  if (match.isElsewhere && registryAnswered) return true;
  return lacksItsProxy(analysis) && Boolean(match.isElsewhere ?? matching.isForOthers?.(match, analysis));
}

function diagnoseNeed(need: Need, matching: Matching, analysis: PullAnalysis): Diagnosis | undefined {
  const wasUsed = ({ mirror }: Match): boolean => mirror !== undefined && !wasMissed(analysis, mirror);
  const matches = matchesFor(need, matching, analysis).filter((match) => !isBesideThePoint(match, matching, analysis));
  const misspelt = matches
    .filter((match) => match.mirror && isExact(match))
    .flatMap((match) => misspeltMirror(match, analysis) ?? []);
  if (misspelt[0]) return misspelt[0];
  const whyIgnored = (match: Match): Diagnosis | undefined => matching.whyIgnored?.(match, analysis);
  const exact = matches.filter(isExact).map((match) => ({
    match,
    why: wasUsed(match) ? undefined : (whyIgnored(match) ?? matching.whyUnread?.(match, analysis)),
  }));
  const counted = exact.filter(({ why }) => !why).map(({ match }) => match);
  const isOpen = (match: Match): boolean => !wasUsed(match) && !counted.some((one) => replaces(one, match));
  const unread = exact.find(({ match, why }) => why && isOpen(match));
  const match = unread?.match ?? matches.find((one) => !isExact(one) && isOpen(one));
  if (!match) return undefined;
  const diagnosis = unread?.why ?? whyIgnored(match) ?? blameSlip(match, analysis, matching);
  const { remedy } = diagnosis;
  return remedy && need.want === "login" ? { ...diagnosis, remedy: acceptingLogin(match, remedy) } : diagnosis;
}

/** If nothing near was written, the setting is missing, which the shared checks say. */
export function nearestSetting(matching: Matching): CauseCheck {
  return (analysis) =>
    firstFound(needsOf(analysis), (need) => diagnoseNeed(need, matching, analysis)) ??
    (lacksItsProxy(analysis) ? undefined : misspeltImage(analysis));
}
