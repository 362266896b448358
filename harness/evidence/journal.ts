import { runtimes } from "../runtimes/index.js";

const chatter = [
  ...Object.values(runtimes).flatMap((runtime) => runtime.chatter),
  /systemd\[1\]: \S+\.mount: (Deactivated successfully|Succeeded)/,
];

const routine = /systemd\[1\]: (Reload|Stopp|Starting|\S+ (Deactivated successfully|Succeeded|Consumed))/;

export function withoutChatter(journal: string): string {
  return journal
    .split("\n")
    .filter((line) => !chatter.some((pattern) => pattern.test(line)))
    .join("\n");
}

/** The lines that can say why a unit failed, without their times. */
export function failureLines(journal: string): string {
  return withoutChatter(journal)
    .split("\n")
    .filter((line) => !routine.test(line))
    .map((line) => line.replace(/^[\d:.]+ /, ""))
    .join("\n");
}
