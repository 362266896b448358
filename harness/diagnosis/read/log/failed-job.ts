import type { LoggedFailure } from "./logged-failure.js";
import { parseError } from "./parse-error.js";

const jobFailed =
  /(?:Job for |\]: )((containerd|docker|crio|k3s|rke2)(?:-server|-agent)?\.service)(?: failed because|: Failed with result).{0,300}/g;

/** systemd's last word that a runtime did not start. It gives no reason, so it counts only if the log has no other failure. */
export function findFailedJob(log: string, source = "the log"): LoggedFailure | undefined {
  const match = [...log.matchAll(jobFailed)].at(-1);
  if (!match) return undefined;
  const [message, unit, name = ""] = match;
  const line = log.slice(0, match.index).split("\n").length;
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
