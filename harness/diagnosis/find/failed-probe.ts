// The steps of the probe that failed on the way to the image, and the causes that they show.
import { firstOfEach } from "../../evidence/groups-of.js";
import { parseReference } from "../../formats/image-reference.js";
import type { Case } from "../case.js";
import type { CauseCode } from "../causes/table/index.js";
import { tablesFix } from "../causes/table/signs.js";
import type { Cause, Finding, Unexplained } from "../findings.js";
import {
  answeredReach,
  bringsLayer,
  damageTo,
  hostInWords,
  lineNaming,
  probedHosts,
  troubleInWords,
  type ProbedHost,
  type Reach,
} from "../networks/probed/hosts.js";
import type { Probe, ProbeRequest } from "../probe.js";
import type { LoggedFailure } from "../read/log/index.js";
import { probeSigns, type ProbeSign } from "./probe-signs.js";

type ProbeRoute = ProbeRequest["route"];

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

/** What the probe met at one host by one route, in the order of a pull's steps. */
function signsAt(probed: ProbedHost, reach: Reach, probe: Probe): (ProbeSign & { explanation: string })[] {
  return probeSigns.flatMap((sign) => {
    const explanation = sign.says({ ...probed, ...reach, probe });
    return explanation ? { ...sign, explanation } : [];
  });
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

/** The probe that speaks for this node's network, if there is one. */
export function usedProbe({ probed, customer }: Case): Probe | undefined {
  return (probed.possible ?? probed.obstacle) ? customer.probe : undefined;
}

/** Whether the probe got a layer from a host whose certificate the node's trust store accepts. */
export function getsImage(probe: Probe): boolean {
  return probedHosts(probe).some((probed) =>
    [probed.direct, probed.proxy].some(
      (reach) => reach && bringsLayer(reach.last) && signsAt(probed, reach, probe).length === 0,
    ),
  );
}

export interface ProbedFinding extends Finding {
  /** The node's own error is one that this cause gives, at this host. */
  agrees: boolean;
  atLayer: boolean;
}

/** An error may name no host, and for a redirected download it names the registry. */
function mayBeAt({ target, route }: LoggedFailure, { name, of }: ProbedHost, way: ProbeRoute): boolean {
  const names = target && [target.host, `${target.host}:${target.port}`];
  const isOfHub = target?.host === parseReference(`${of}/a`).host && !of.includes(":");
  return (route ?? way) === way && (!names || isOfHub || names.includes(name) || names.includes(of));
}

function agreesWith(logged: LoggedFailure, { error, atLayer }: ProbeSign): boolean {
  const isAtStage = !atLayer || [undefined, "layer", "unpack"].includes(logged.stage);
  return isAtStage && error.test(`${logged.kind} ${logged.message}`);
}

function findingAt(known: Case, probed: ProbedHost, route: ProbeRoute, probe: Probe): ProbedFinding[] {
  const { logged } = known;
  const { name, host } = probed;
  const [reach, other] = route === "proxy" ? [probed.proxy, probed.direct] : [probed.direct, probed.proxy];
  // Where the other route leads to the host, the question is why the pull took this one, and the checks answer that.
  if (!reach || (!reach.answered && other?.answered)) return [];
  const signs = signsAt(probed, reach, probe).filter(({ atLayer }) => atLayer ?? known.probed.obstacle);
  const agreeing = signs.find((sign) => logged && mayBeAt(logged, probed, route) && agreesWith(logged, sign));
  const sign = agreeing ?? (getsImage(probe) ? undefined : signs[0]);
  if (!sign) return [];

  const { code, explanation, atLayer = false } = sign;
  // A firewall that blocks by name gives many of these, and then the node lacks a proxy.
  const mayNeedProxy = route === "direct" && !reach.answered && !probed.isInside;
  // With a mirror, the node may have a way that the probe could not follow to its end.
  const isOnlySource = probe.request.every(({ of }) => of === reach.last.of);
  const isSeen = agreeing ? !mayNeedProxy : !logged && sign.isCertain && isOnlySource;
  const store = code === "trust-store-empty" && reach.certificate?.store;
  const place = code === "mirror-down" ? lineNaming(known.setup, name) : { file: store || null, line: null };
  return [
    {
      code,
      explanation,
      ...place,
      triedHosts: [host],
      basis: isSeen ? "seen" : "likely",
      agrees: Boolean(agreeing),
      atLayer,
    },
  ];
}

/** The probe and the unknown settings show no change to make, so their causes get the table's fix. */
export function withTablesFix<Found extends Finding>({ setup }: Case, finding: Found): Found {
  const fix = tablesFix(finding.code);
  return fix ? { ...finding, before: setup, remedy: { setup, caveats: [fix] } } : finding;
}

/** Those that the node's own error bears out come first, and then those that are met through the proxy. */
export function probedFindings(known: Case): ProbedFinding[] {
  const probe = usedProbe(known);
  if (!probe) return [];
  if (known.probed.finding) return [withTablesFix(known, { ...known.probed.finding, agrees: true, atLayer: false })];
  const hosts = probedHosts(probe);
  // A direct connection is meant to fail on a node that has a proxy.
  const mayGoDirect = !probe.proxy || known.logged !== undefined;
  const found = (["proxy", "direct"] as const).flatMap((route) =>
    hosts
      .filter(({ isInside }) => isInside || mayGoDirect || route === "proxy")
      .flatMap((probed) => findingAt(known, probed, route, probe)),
  );
  const ranked = found.toSorted((one, other) => Number(other.agrees) - Number(one.agrees));
  const [first] = ranked;
  return firstOfEach(ranked, ({ code }) => code)
    .filter((finding) => finding === first || finding.atLayer)
    .map((finding) => withTablesFix(known, finding));
}
