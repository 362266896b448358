// The steps of the probe that failed on the way to the image.
import type { CauseCode } from "../causes/table/index.js";
import type { Cause, Unexplained } from "../findings.js";
import {
  answeredReach,
  damageTo,
  hostInWords,
  probedHosts,
  troubleInWords,
  type ProbedHost,
} from "../networks/probed/hosts.js";
import type { Probe } from "../probe.js";
import { signsAt } from "./probe-signs.js";

export interface FailedStep extends Unexplained {
  /** Set unless it is the registry itself or the proxy, which every pull needs. */
  otherHost?: string;
  /** Set if only this cause accounts for it. */
  code?: CauseCode;
}

/** A cause that stops the pull before the network, such as a refused config or a full disk, accounts for no step. */
export function accountsFor({ code, triedHosts }: Cause, step: FailedStep): boolean {
  if (step.code) return code === step.code;
  return triedHosts !== undefined && (step.otherHost === undefined || triedHosts.includes(step.otherHost));
}

/** The probe sends no credentials, so a demand for them is no failure. */
const isAnswer = (status: number): boolean => status > 0 && (status < 400 || status === 401 || status === 403);

function failureAt(probed: ProbedHost, probe: Probe): Omit<FailedStep, "source"> | undefined {
  const reach = answeredReach(probed);
  if (!reach) return { text: hostInWords(probed) };
  const { last } = reach;
  const code = signsAt(probed, reach, probe).find(({ atLayer }) => atLayer)?.code;
  if (last.step === "ping" || (!code && isAnswer(last.status) && !last.page)) return undefined;
  const answer = last.status > 0 ? `the answer is status ${last.status}` : troubleInWords(last.trouble);
  const part = last.step.replace("-redirect", "");
  return { code, text: `The probe asked ${probed.name} for the image's ${part}: ${damageTo(last) ?? answer}.` };
}

/** None if the registry or any mirror served the image, since a runtime passes over a host that fails. */
export function failedSteps(probe: Probe): FailedStep[] {
  const hosts = probedHosts(probe).map((host) => ({ ...host, failure: failureAt(host, probe) }));
  if (hosts.some(({ of }) => hosts.every((host) => host.of !== of || !host.failure))) return [];
  const source = "the probe";
  const { proxy } = probe;
  if (proxy && !["none", "no-handshake", "client-certificate"].includes(proxy.trouble) && proxy.login !== "accepted")
    return [{ source, text: `The probe tried the proxy ${proxy.address}: ${troubleInWords(proxy.trouble)}.` }];
  return hosts.flatMap(({ failure, role, host }) =>
    failure ? [{ source, ...failure, otherHost: role === "registry" ? undefined : host }] : [],
  );
}
