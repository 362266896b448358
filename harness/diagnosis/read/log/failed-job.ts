import type { LoggedFailure } from "./logged-failure.js";

const jobFailed =
  /(?:Job for |\]: )((containerd|docker|crio|k3s|rke2)(?:-server|-agent)?\.service)(?: failed because|: Failed with result).{0,300}/;

/** systemd's word that a runtime did not start. It gives no reason, so it counts only if the log has no other failure. */
export function findFailedJob(log: string): LoggedFailure | undefined {
  const match = jobFailed.exec(log);
  if (!match) return undefined;
  const [message, unit, name = ""] = match;
  return {
    kind: "daemon-down",
    notAPull: "start",
    message: message.replace(/^\]: /, ""),
    line: log.slice(0, match.index).split("\n").length,
    unit,
    runtimes: [name === "crio" ? "cri-o" : name],
  };
}
