// The steps of the probe that failed on the way to the image.
import type { Cause, Unexplained } from "../findings.js";
import { answerOf, hostInWords, probedHosts, troubleInWords, type ProbedHost } from "../networks/probed/hosts.js";
import type { Probe } from "../probe.js";

export interface FailedStep extends Unexplained {
  /** Set unless it is the registry itself or the proxy, which every pull needs. */
  otherHost?: string;
}

/** A cause that stops the pull before the network, such as a refused config or a full disk, accounts for no step. */
export function accountsFor({ triedHosts }: Cause, { otherHost }: FailedStep): boolean {
  return triedHosts !== undefined && (otherHost === undefined || triedHosts.includes(otherHost));
}

/** The probe sends no credentials, so a demand for them is no failure. */
const isAnswer = (status: number): boolean => status > 0 && (status < 400 || status === 401 || status === 403);

function failureAt(probed: ProbedHost, { request }: Probe): string | undefined {
  const route = answerOf(probed)?.request.route;
  if (!route) return hostInWords(probed);
  const last = request.findLast((one) => one.route === route && new URL(one.origin).hostname === probed.host);
  if (!last || last.step === "ping" || (isAnswer(last.status) && !last.page)) return undefined;
  const answer = last.status > 0 ? `the answer is status ${last.status}` : troubleInWords(last.trouble);
  return `The probe asked ${probed.name} for the image's ${last.step.replace("-redirect", "")}: ${answer}.`;
}

/** None if the registry or any mirror served the image, since a runtime passes over a host that fails. */
export function failedSteps(probe: Probe): FailedStep[] {
  const hosts = probedHosts(probe).map((host) => ({ ...host, failure: failureAt(host, probe) }));
  if (hosts.some(({ of }) => hosts.every((host) => host.of !== of || !host.failure))) return [];
  const source = "the probe";
  const { proxy } = probe;
  if (proxy && proxy.trouble !== "none")
    return [{ source, text: `The probe tried the proxy ${proxy.address}: ${troubleInWords(proxy.trouble)}.` }];
  return hosts.flatMap(({ failure, role, host }) =>
    failure ? [{ source, text: failure, otherHost: role === "registry" ? undefined : host }] : [],
  );
}
