// Whether the lab's error is the customer's: the same stage, host, route and innermost error.
import type { FailureKind } from "../evidence/failure-kinds.js";
import { failedDials, parseError, type LoggedFailure, type ParsedError } from "../diagnosis/read/log/index.js";
import { unescaped } from "../diagnosis/read/log/records.js";
import type { Observation } from "../diagnosis/findings.js";
import { lastStep } from "./search.js";

/** One fault in a config can show as any of these, depending on which client asks and when. */
const notServing: readonly FailureKind[] = ["config-invalid", "cri-unavailable", "daemon-down"];

function labError(observed: Observation): ParsedError | undefined {
  const { failure, message } = lastStep(observed);
  return failure ? parseError(unescaped(message), failure) : undefined;
}

/** Addresses differ between the lab and the node, but not whether the proxy was sought on the node itself, or its port. */
function proxyDial({ route, dialled = "", dialledPort }: ParsedError): string | undefined {
  return route === "proxy" && dialledPort ? `${/^(127\.|::1$|0\.0\.0\.0|$)/.test(dialled)} ${dialledPort}` : undefined;
}

/** The errors must agree in each particular that both give. Token and manifest count as one stage, since runtimes ask for them in different orders. */
function isSamePlace(theirs: ParsedError, ours: ParsedError): boolean {
  const [their = [], our = []] = [theirs, ours].map((error) => [
    error.stage === "token" ? "manifest" : error.stage,
    error.host,
    error.route,
    error.lookedUp,
    proxyDial(error),
  ]);
  return their.every((particular, at) => !particular || !our[at] || particular === our[at]);
}

/** The pull that an answer shows as the reproduction must pass this. */
export function matchesLog(logged: LoggedFailure, observed: Observation): boolean {
  const ours = labError(observed);
  if (!ours) return false;
  if (notServing.includes(logged.kind) && notServing.includes(ours.kind)) return true;
  if (logged.kind !== ours.kind) return false;
  if (logged.notAPull && logged.kind !== "unknown") return true;
  return logged.innermost === ours.innermost && isSamePlace(logged, ours);
}

/**
 * The search runs under a rejecting firewall to save time, so it asks only that the same dial failed, however it ended.
 * That is no reproduction until the pull under the customer's own firewall passes `matchesLog`.
 */
export function mayMatchLog(logged: LoggedFailure, observed: Observation): boolean {
  const ours = labError(observed);
  const isFailedDial = ({ kind }: ParsedError): boolean => failedDials.includes(kind) || kind === "proxy-unreachable";
  return ours && isFailedDial(logged) && isFailedDial(ours) && logged.stage === "connect"
    ? isSamePlace(logged, ours)
    : matchesLog(logged, observed);
}
