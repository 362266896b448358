// What makes a fix's files count: a restart for a daemon's, and a new login for a shell's.
import { restartCommand } from "../runtimes/index.js";
import type { NodeFile } from "../customer.js";
import { isReadAtLogin } from "../login-shell.js";
import type { Setup } from "../setup.js";

/** A file that a unit loads too has another role. */
const isForShellsOnly = ({ role }: NodeFile): boolean => role === "login-environment" || role === "profile";

/** The files of `from` that `to` lacks, or has with other content. */
export function filesNotIn(from: Setup, to: Setup): NodeFile[] {
  return from.files.filter(
    ({ path, content }) => !to.files.some((file) => file.path === path && file.content.equals(content)),
  );
}

const touchedFiles = (before: Setup, after: Setup): NodeFile[] => [
  ...filesNotIn(before, after),
  ...filesNotIn(after, before),
];

/** Empty if the fix needs no restart. */
export function restartAfterFix(before: Setup, after: Setup): string {
  const touched = touchedFiles(before, after);
  return touched.length > 0 && touched.every(isForShellsOnly) ? "" : restartCommand(before);
}

export function needsNewLogin(before: Setup, after: Setup): boolean {
  return before.clientShell !== "root" && touchedFiles(before, after).some(isReadAtLogin);
}
