import type { FailureKind } from "../evidence/failure-kinds.js";
import { cluesIn, failedDials, findFailures, type LoggedFailure } from "../diagnosis/read/log/index.js";
import type { Observation } from "../diagnosis/findings.js";
import { lastStep } from "./search.js";

/** One fault in a config shows as any of these, by who asks and when. */
const notServing: readonly FailureKind[] = ["config-invalid", "cri-unavailable", "daemon-down"];

function isSameKind(theirs: FailureKind, ours: FailureKind): boolean {
  // The search runs under a rejecting firewall, whatever the customer's does.
  return theirs === ours || [failedDials, notServing].some((kinds) => kinds.includes(theirs) && kinds.includes(ours));
}

/** Go wraps errors from the left, so this is the cause. What is quoted or numbered differs from node to node. */
function innermostCause(message: string): string {
  const cause = message.trim().split(": ").at(-1) ?? "";
  return cause.replace(/"[^"]*"|[^a-z]/gi, "");
}

/** Where a dial of the proxy went: whether to the node itself, and to which port. */
function proxyDial(message: string): string | undefined {
  const [, address, port] = /proxyconnect tcp: dial tcp (\S*):(\d+): /.exec(message) ?? [];
  return port && `${/^(127\.|\[::1\]|0\.0\.0\.0|$)/.test(address ?? "")} ${port}`;
}

/** The same kind of failure, and the same in each particular that both errors give. */
export function matchesLog(logged: LoggedFailure, observed: Observation): boolean {
  const { failure, message } = lastStep(observed);
  if (!failure || !isSameKind(logged.kind, failure)) return false;
  if (failure === "unknown") return innermostCause(logged.message) === innermostCause(message);
  if (logged.notAPull) return true;
  const ours = findFailures(message).at(-1) ?? { message };
  const [theirParticulars = [], ourParticulars = []] = [logged, ours].map((one) => {
    const { target, lookedUp } = cluesIn(one);
    const failedAt = failure === "proxy-unreachable" ? (lookedUp ?? proxyDial(one.message)) : lookedUp;
    return [target?.host, failedAt];
  });
  return theirParticulars.every((theirs, at) => !theirs || !ourParticulars[at] || theirs === ourParticulars[at]);
}
