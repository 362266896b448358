import type { Step } from "./results.js";
import type { Route } from "./traffic.js";

/** A failure's kind, or the exit status of a command that just failed. Undefined for a success. */
export function nameFailure({ failure, exitStatus }: Pick<Step, "failure" | "exitStatus">): string | undefined {
  return failure === "unknown" && exitStatus ? `exit status ${exitStatus}` : (failure ?? undefined);
}

const routeWords: Record<Route, string> = {
  proxy: "via proxy",
  direct: "via direct",
  mixed: "via both proxy and direct",
  none: "with no network traffic",
};

export function describeRoute(route: Route): string {
  return routeWords[route];
}

/** Such as "dial-timeout, via direct", or "exit status 3" for a step with no traffic. */
export function summarizeOutcome(step: Pick<Step, "failure" | "exitStatus" | "route">): string {
  const outcome = nameFailure(step) ?? "success";
  return step.route === "none" ? outcome : `${outcome}, ${describeRoute(step.route)}`;
}
