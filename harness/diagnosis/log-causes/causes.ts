// The causes of a failure when no file of the node is at hand, each with a scenario that shows it.
import { readFileSync } from "node:fs";
import { packagePath } from "../../support/paths.js";
import type { Catalogue, Failure } from "../../evidence/catalogue.js";
import { inDropIn } from "../causes/table/row.js";
import { causesBySigns, tablesWords, type SignedCause } from "../causes/table/signs.js";
import { settling } from "../find/stated.js";
import type { Finding } from "../findings.js";
import type { Complaint } from "../read/log/complaints.js";
import type { LoggedFailure } from "../read/log/logged-failure.js";
import { parseError } from "../read/log/parse-error.js";
import type { Advice } from "./advice.js";
import { cluesOf, surroundingsIn, type Surroundings } from "./clues.js";

export interface LogCause extends Pick<Finding, "code" | "basis" | "explanation"> {
  fix: string;
  /** The entry whose scenario shows it. */
  shownBy?: Failure;
  /** The runtime of that scenario, if it is not the one in the log. */
  standIn?: string;
}

export function readCatalogue(): Catalogue {
  return JSON.parse(readFileSync(packagePath("scenarios/field/catalogue.json"), "utf8")) as Catalogue;
}

export function runtimeOfEntry({ programs = {} }: Failure): Advice["shownOn"] {
  return "docker" in programs ? "docker" : "podman" in programs ? "podman" : "containerd";
}

/** Of the entries with this code, the one on the same runtime with the most alike error. */
function entryFor(code: string, { failures }: Catalogue, on: string, error?: LoggedFailure): Failure | undefined {
  const unlikeness = (entry: Failure): number =>
    4 * Number(runtimeOfEntry(entry) !== on) +
    2 * Number(entry.kind !== error?.kind) +
    Number(parseError(entry.message, entry.kind).innermost !== error?.innermost);
  // The catalogue is in the order of the scenarios' names, which must not decide.
  return failures
    .filter((entry) => entry.code === code)
    .sort((a, b) => unlikeness(a) - unlikeness(b) || a.cause.localeCompare(b.cause, "en"))[0];
}

const asGuess = ({ code, explanation, fix }: SignedCause): LogCause => ({ code, basis: "likely", explanation, fix });

/** The one cause that the error states, or else all that it may have, the likeliest first. */
export function likelyCauses(failure: LoggedFailure, surroundings: Surroundings, catalogue: Catalogue): LogCause[] {
  const clues = cluesOf(failure, surroundings);
  const settled = settling(failure, surroundings.telling, true);
  const isOwn = (runtime: string): boolean =>
    (runtime === clues.runtime && clues.fetcher !== "nerdctl") || failure.notAPull === "cluster";
  return (settled ? [{ ...settled, fix: tablesWords(settled.code).fix }] : causesBySigns(clues).map(asGuess)).map(
    (cause) => {
      const shownBy = entryFor(cause.code, catalogue, clues.shownOn, failure);
      const runtime = shownBy && runtimeOfEntry(shownBy);
      return { ...cause, shownBy, standIn: runtime && !isOwn(runtime) ? runtime : undefined };
    },
  );
}

/** Those that stay open when this runtime's files show no mistake. */
export function causesOutsideFiles(failure: LoggedFailure, runtime: string): SignedCause[] {
  const clues = cluesOf({ ...failure, runtimes: [runtime] }, surroundingsIn(""));
  return causesBySigns(clues).filter(({ outsideFiles }) => outsideFiles);
}

export function causesOfComplaint({ message }: Complaint, catalogue: Catalogue): LogCause[] {
  return causesBySigns({ ...inDropIn, complaints: message }, {}, ["telling"])
    .map(asGuess)
    .map((cause) => ({ ...cause, shownBy: entryFor(cause.code, catalogue, "containerd") }));
}
