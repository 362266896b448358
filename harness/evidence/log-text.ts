import { printable } from "./printable.js";

/** Text that neither a terminal nor a CI runner obeys. Runners take `::` at a line's start, and `##[` anywhere, as commands. */
export function logText(text: string): string {
  return printable(text)
    .replace(/^([^\S\n]*)::(?!\d)/gm, "$1\\x3a:")
    .replace(/##(?=\[|vso\[|teamcity\[)/g, "#\\x23");
}

export function oneLine(text: string): string {
  return logText(text).replace(/\s/g, " ");
}
