// The journals that `pullrig collect` and sosreport hold.
import { under, unitStem } from "../../places.js";
import { sizeInWords } from "../limits.js";

/** A sosreport's journal can span months. Its newest entries tell how the node is now. */
const journalBytes = 4 * 2 ** 20;

export function newestOf(journal: Buffer, unit: string): { source: string; text: string } {
  const start = journal.length > journalBytes ? journal.lastIndexOf("\n", -journalBytes) + 1 : 0;
  const part = start > 0 ? `last ${sizeInWords(journalBytes)} of the ` : "";
  return { source: `the ${part}journal of ${unit}`, text: journal.subarray(start).toString() };
}

/** Where sosreport has a command's output for a unit, which it names with or without `.service`. */
export function outputsFor(command: string, unit: string): string[] {
  return [unitStem(unit), unit].flatMap((name) =>
    under(["/sos_commands/*"], `${command}_${name}`, `${command}_${name}_*`),
  );
}

export function journalPatterns(unit: string): string[] {
  return [`/.pullrig/journals/${unit}`, ...["unit", "-u"].flatMap((flag) => outputsFor(`journalctl*${flag}`, unit))];
}
