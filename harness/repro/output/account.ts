import { redactStep } from "../../evidence/redact-cell.js";
import { groupsOf } from "../../evidence/groups-of.js";
import { callStandIn } from "../cluster/call-actions.js";
import { causeJson, findingsJson, fixJson } from "../../diagnosis/answer/json.js";
import type { Finding } from "../../diagnosis/findings.js";
import type { Setup } from "../../diagnosis/setup.js";
import type { Alternative, VersionOutcome, Reproduction } from "../outcome.js";
import { labFindings } from "../lab-findings.js";
import { lastStep } from "../search.js";
import { listed } from "../../evidence/listed.js";
import { fixOf, type Fix } from "../../diagnosis/fix/index.js";
import { diffFile } from "../../diagnosis/fix/patch.js";
import type { ReproJson, ReproResult } from "./repro-schema.js";
import type { Secrets } from "../../diagnosis/quoting/secrets.js";
import { changesBetween } from "../../diagnosis/fix/changes.js";
import { inLab } from "../runtimes/index.js";

interface Fixed extends Fix {
  onVersion: VersionOutcome;
}

export interface Account {
  /** It is redacted. */
  json: ReproJson;
  /** The whole of fix.diff. */
  diff: Buffer;
  /** The node with the fix of the first finding. */
  fixed: Setup;
}

function explanationOf(
  { setup, causes, fix }: Alternative | VersionOutcome,
  secrets: Secrets,
): Pick<ReproResult, "causes" | "fix"> {
  const after = fix && lastStep(fix.observed);
  return {
    causes: causes.map((cause) => causeJson(setup, cause, secrets)),
    fix: {
      proved: fix?.proved ?? false,
      ...fixJson(setup, fix, secrets),
      outcome: after && { failure: after.failure, route: after.route },
    },
  };
}

function resultOf(onVersion: VersionOutcome, secrets: Secrets): ReproResult {
  const { label, observed, reproduced, matchesLog, failure, route } = onVersion;
  return {
    label,
    containerd: observed.containerd,
    program: observed.program,
    systemd: observed.systemd,
    reproduced,
    matchesLog,
    failure,
    route,
    message: redactStep(lastStep(observed), secrets).message,
    ...explanationOf(onVersion, secrets),
  };
}

/** A fix for a network that may not be the customer's is not proved. */
function alternativesOf(reproduction: Reproduction, secrets: Secrets): ReproJson["alternatives"] {
  if (reproduction.verdict !== "ambiguous") return [];
  const { alternatives } = reproduction.outcomes.findLast(({ verdict }) => verdict === "ambiguous")!;
  return alternatives.map((alternative) => {
    const { causes, fix } = explanationOf(alternative, secrets);
    return { network: secrets.redact(alternative.possible.words), causes, fix: { ...fix, proved: false } };
  });
}

function notesOn({ customer, setup }: Reproduction, [chosen, ...others]: Fixed[][]): string[] {
  const fixed = chosen?.[0]?.onVersion.fix?.setup;
  if (!chosen || !fixed) return [];
  const labels = listed(chosen.map(({ onVersion }) => onVersion.label));
  const hasPassword = chosen.some(({ instructions }) => instructions.some((text) => text.includes("***")));
  return [
    others.length > 0 && `The versions need different fixes. This one is for containerd ${labels}.`,
    ...changesBetween(setup, fixed)
      .flatMap(({ before }) => before ?? [])
      .map(
        ({ path, renderedBy }) =>
          renderedBy &&
          `${path} is written by ${renderedBy}, which will undo an edit. Make the lasting change in its settings. The node's own copy may differ from ours, so the diff may not apply to it.`,
      ),
    customer.passwordsMasked &&
      (hasPassword || setup.network.proxy.login !== undefined) &&
      "The passwords were masked, so the lab cannot tell whether the real ones are right. Keep the real password when you edit.",
  ].filter((note) => typeof note === "string");
}

/** The proved findings are those of the version whose fix is in fix.diff, so that the two cannot differ. */
function findingsWith({ findings }: Reproduction, chosen?: VersionOutcome): Finding[] {
  return chosen ? [...labFindings(chosen, "proved"), ...findings.filter(({ basis }) => basis !== "proved")] : findings;
}

/** fix.diff holds the proved fix that serves most versions. */
export function accountOf(reproduction: Reproduction, secrets: Secrets): Account {
  const { verdict, doubts, nextCheck, warnings, customer, setup, assumptions, restsOn, leftOut } = reproduction;
  const { logged, unexplained, outcomes } = reproduction;
  const all = outcomes.flatMap((onVersion) =>
    onVersion.fix ? { onVersion, ...fixOf(onVersion.setup, onVersion.fix, secrets) } : [],
  );
  const proofs = (group: Fixed[]): number => group.filter(({ onVersion }) => onVersion.fix?.proved).length;
  const fixes = groupsOf(all, ({ diff, instructions }) => [diff.toString("latin1"), instructions]).sort(
    (a, b) => proofs(b) - proofs(a) || b.length - a.length,
  );
  const chosen = verdict === "proved" ? fixes[0] : undefined;
  const findings = findingsWith(reproduction, chosen?.[0].onVersion);

  const freeText = {
    standIn: (outcomes.length > 0 && (setup.clusterCall ? callStandIn : inLab(setup).standIn?.(setup))) || null,
    restsOn,
    doubts,
    nextCheck: nextCheck && { ...nextCheck },
    warnings,
    image: setup.imageIsMadeUp ? "" : setup.image,
    logged: logged && { failure: logged.kind, message: logged.message, source: logged.source },
    assumptions,
    used: customer.used,
    ignored: customer.ignored,
    leftOut,
    notes: chosen ? notesOn(reproduction, fixes) : [],
  };
  const json: ReproJson = {
    formatVersion: 1,
    verdict,
    runtime: setup.runtime.name,
    client: setup.client,
    ...findingsJson({ setup, findings, unexplained }, secrets),
    ...secrets.redactAll(freeText, new Set(["failure"])),
    alternatives: alternativesOf(reproduction, secrets),
    diffFor: chosen?.map(({ onVersion }) => onVersion.label) ?? [],
    results: outcomes.map((onVersion) => resultOf(onVersion, secrets)),
  };
  const { diff = Buffer.alloc(0), instructions = [] } = chosen?.[0] ?? {};
  const comments = [...(instructions.length > 0 ? ["Then, by hand:", ...instructions] : []), ...json.notes];
  return { json, diff: diffFile(diff, comments), fixed: findings[0]?.remedy?.setup ?? setup };
}
