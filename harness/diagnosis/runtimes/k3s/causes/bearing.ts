import type { PullAnalysis } from "../../../analysis/analysis.js";
import type { Setup } from "../../../setup.js";
import { isCommand } from "../../containerd/hosts.js";
import { endpointsFor, type Endpoint } from "../endpoints.js";

/** The part of an endpoint's `configs` that a failure calls for. */
export function partNeeded({ failure }: PullAnalysis): "tls" | "auth" | undefined {
  if (failure === "registry-unauthorized") return "auth";
  return failure?.endsWith("-certificate") ? "tls" : undefined;
}

/** Whether a change gives the pull another address to try, or what its failure shows that it lacked. */
export function bearsOnFailure(analysis: PullAnalysis, changed: Setup): boolean {
  const { setup, image, evidence } = analysis;
  if (!evidence.pull || isCommand(setup)) return false;
  const part = partNeeded(analysis);
  const essence = ({ origin, strayPath, hasCa, skipsVerify, auth }: Endpoint): string =>
    JSON.stringify([origin, strayPath, part === "tls" && [hasCa, skipsVerify], part === "auth" && auth]);
  const before = endpointsFor(setup, image.registry).map(essence);
  return endpointsFor(changed, image.registry).some((endpoint) => !before.includes(essence(endpoint)));
}
