import { notFreeText, redactStep } from "../../evidence/redact-cell.js";
import { splitLines } from "../../formats/lines.js";
import { asUtf8 } from "../../formats/text.js";
import { groupsOf } from "../../evidence/groups-of.js";
import { callStandIn } from "../cluster/call-actions.js";
import type { Cause } from "../../diagnosis/findings.js";
import type { Explanation, VersionOutcome, Reproduction } from "../outcome.js";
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

function quoteLine({ setup }: Reproduction, { file, line }: Cause, secrets: Secrets): string | undefined {
  const blamed = setup.files.find(({ path }) => path === file);
  if (!blamed || line === null) return undefined;
  const content = asUtf8(blamed.content);
  const place = splitLines(content)[line - 1];
  return place && secrets.quote(content.subarray(place.start, place.end));
}

/** The change to the customer's files, and all that is to be done by hand. */
function patchOf({ setup }: Reproduction, { fix }: Explanation, secrets: Secrets): Fix {
  return fixOf(setup, fix ?? { setup }, secrets);
}

function explanationOf(
  reproduction: Reproduction,
  explanation: Explanation,
  secrets: Secrets,
): Pick<ReproResult, "causes" | "fix"> {
  const { causes, fix } = explanation;
  const { diff, ...rest } = patchOf(reproduction, explanation, secrets);
  const after = fix && lastStep(fix.observed);
  return {
    causes: causes.map((cause) => ({ ...cause, text: quoteLine(reproduction, cause, secrets) })),
    fix: {
      proved: fix?.proved ?? false,
      diff: diff.toString(),
      ...rest,
      outcome: after && { failure: after.failure, route: after.route },
    },
  };
}

function resultOf(reproduction: Reproduction, onVersion: VersionOutcome, secrets: Secrets): ReproResult {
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
    ...explanationOf(reproduction, onVersion, secrets),
  };
}

/** A fix for a network that may not be the customer's is not proved. */
function alternativesOf(reproduction: Reproduction, secrets: Secrets): ReproJson["alternatives"] {
  if (reproduction.verdict !== "ambiguous") return [];
  const { alternatives } = reproduction.outcomes.findLast(({ verdict }) => verdict === "ambiguous")!;
  return alternatives.map((alternative) => {
    const { causes, fix } = explanationOf(reproduction, alternative, secrets);
    return { network: alternative.possible.words, causes, fix: { ...fix, proved: false } };
  });
}

function notesOn({ customer, setup }: Reproduction, [chosen, ...others]: Fixed[][]): string[] {
  const fixed = chosen?.[0]?.onVersion.fix?.setup;
  if (!chosen || !fixed) return [];
  const labels = listed(chosen.map(({ onVersion }) => onVersion.label));
  const hasPassword = chosen.some(({ instructions }) => instructions.some((text) => text.includes("***")));
  return [
    others.length > 0 && `The versions need different fixes. fix.diff has the one for ${labels}; repro.json has each.`,
    ...changesBetween(setup, fixed)
      .flatMap(({ before }) => before ?? [])
      .map(
        ({ path, renderedBy }) =>
          renderedBy &&
          `${path} is written by ${renderedBy}, which will undo an edit. Make the lasting change in its settings. The node's own copy may differ from ours, so the diff may not apply to it.`,
      ),
    customer.passwordsMasked &&
      (hasPassword || setup.network.proxy.login !== undefined) &&
      "The passwords in the input were masked, so the lab used placeholders of the same shape and cannot tell whether the real ones are right. Keep the real password when you edit. No line of the diff has a password, so it applies to the real files.",
  ].filter((note) => typeof note === "string");
}

/** repro.json, redacted, and fix.diff, which holds the proved fix that serves most versions. */
export function accountOf(reproduction: Reproduction, secrets: Secrets): { json: ReproJson; diff: Buffer } {
  const { verdict, doubts, nextCheck, warnings, customer, setup, assumptions, leftOut, logged, outcomes } =
    reproduction;
  const all = outcomes.map((onVersion): Fixed => ({ onVersion, ...patchOf(reproduction, onVersion, secrets) }));
  const proofs = (group: Fixed[]): number => group.filter(({ onVersion }) => onVersion.fix?.proved).length;
  const fixes = groupsOf(
    all.filter(({ onVersion }) => onVersion.fix),
    ({ diff, instructions }) => [diff.toString("latin1"), instructions],
  ).sort((a, b) => proofs(b) - proofs(a) || b.length - a.length);
  const chosen = verdict === "proved" ? fixes[0] : undefined;

  const whole: ReproJson = {
    formatVersion: 1,
    verdict,
    runtime: setup.runtime.name,
    standIn: (outcomes.length > 0 && (setup.clusterCall ? callStandIn : inLab(setup).standIn?.(setup))) || null,
    doubts,
    nextCheck: nextCheck && { ...nextCheck },
    alternatives: alternativesOf(reproduction, secrets),
    warnings,
    image: setup.imageIsMadeUp ? "" : setup.image,
    client: setup.client,
    logged: logged && { failure: logged.kind, message: logged.message },
    assumptions,
    used: customer.used,
    ignored: customer.ignored,
    leftOut,
    diffFor: chosen?.map(({ onVersion }) => onVersion.label) ?? [],
    notes: chosen ? notesOn(reproduction, fixes) : [],
    results: outcomes.map((onVersion) => resultOf(reproduction, onVersion, secrets)),
  };
  // A diff has only lines that may be shown.
  const json = secrets.redactAll(whole, new Set([...notFreeText, "code", "diff", "command"]));
  if (!chosen) return { json, diff: Buffer.alloc(0) };
  const { instructions } = chosen[0];
  const comments = [
    ...(instructions.length > 0 ? ["Then, by hand:", ...instructions.map((text) => secrets.redact(text))] : []),
    ...json.notes,
  ];
  return { json, diff: diffFile(chosen[0].diff, comments) };
}
