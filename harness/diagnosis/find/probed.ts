// The causes that the failed steps of the probe show.
import { firstOfEach } from "../../evidence/groups-of.js";
import { parseReference } from "../../formats/image-reference.js";
import type { Finding } from "../findings.js";
import type { NetworkEvidence } from "../networks/network.js";
import type { Probed } from "../networks/probed.js";
import { lineNaming, probedHosts, type ProbedHost } from "../networks/probed/hosts.js";
import type { Probe, ProbeRequest } from "../probe.js";
import type { LoggedFailure } from "../read/log/index.js";
import { getsImage, signsAt, type ProbeSign } from "./probe-signs.js";

type ProbeRoute = ProbeRequest["route"];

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

function findingAt(
  { logged, setup }: NetworkEvidence,
  { probe, obstacle }: Probed & { probe: Probe },
  probed: ProbedHost,
  route: ProbeRoute,
): ProbedFinding[] {
  const { name, host } = probed;
  const [reach, other] = route === "proxy" ? [probed.proxy, probed.direct] : [probed.direct, probed.proxy];
  // Where the other route leads to the host, the question is why the pull took this one, and the checks answer that.
  if (!reach || (!reach.answered && other?.answered)) return [];
  const signs = signsAt(probed, reach, probe).filter(({ atLayer }) => atLayer ?? obstacle);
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
  const place = code === "mirror-down" ? lineNaming(setup, name) : { file: store || null, line: null };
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

/** Those that the node's own error bears out come first, and then those that are met through the proxy. */
export function probedFindings(evidence: NetworkEvidence, seen: Probed): ProbedFinding[] {
  const { probe, finding } = seen;
  if (!probe) return [];
  if (finding) return [{ ...finding, agrees: true, atLayer: false }];
  const hosts = probedHosts(probe);
  // A direct connection is meant to fail on a node that has a proxy.
  const mayGoDirect = !probe.proxy || evidence.logged !== undefined;
  const found = (["proxy", "direct"] as const).flatMap((route) =>
    hosts
      .filter(({ isInside }) => isInside || mayGoDirect || route === "proxy")
      .flatMap((probed) => findingAt(evidence, { ...seen, probe }, probed, route)),
  );
  const ranked = found.toSorted((one, other) => Number(other.agrees) - Number(one.agrees));
  return firstOfEach(ranked, ({ code }) => code).filter(({ atLayer }, index) => index === 0 || atLayer);
}
