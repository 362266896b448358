import type { LoggedFailure } from "./logged-failure.js";
import { parseError } from "./parse-error.js";

const jobFailed =
  /(?:Job for |\]: )((containerd|docker|crio|k3s|rke2)(?:-server|-agent)?\.service)(?: failed because|: Failed with result).{0,300}/g;

/** systemd's own account of why, which is better than its last word if it names a step, a signal or a helper's exit. */
const reason =
  /\b([\w-]{1,40}\.service): (?:Failed at step |Control process exited|Main process exited, code=(?:killed|dumped|exited, status=2\d\d)).{0,300}/g;
const longestRun = 20_000;

/** The first reason since the unit last began to start. */
function reasonBefore(log: string, end: number, unit?: string): { message: string; index: number } | undefined {
  const start = Math.max(log.lastIndexOf("]: Starting ", end), end - longestRun, 0);
  const found = [...log.slice(start, end).matchAll(reason)].find(([, named]) => named === unit);
  return found && { message: found[0], index: start + found.index };
}

/** systemd's word that a runtime did not start. It says little, so it counts only if the log has no other failure. */
export function findFailedJob(log: string, source = "the log"): LoggedFailure | undefined {
  const match = [...log.matchAll(jobFailed)].at(-1);
  if (!match) return undefined;
  const [lastWord, unit, name = ""] = match;
  const { message, index } = reasonBefore(log, match.index, unit) ?? { message: lastWord, index: match.index };
  const line = log.slice(0, index).split("\n").length;
  return {
    ...parseError(message, "daemon-down"),
    notAPull: "start",
    message: message.replace(/^\]: /, ""),
    source: `${source}:${line}`,
    line,
    unit,
    runtimes: [name === "crio" ? "cri-o" : name],
  };
}
