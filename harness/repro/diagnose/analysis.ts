import semver from "semver";
import type { Endpoint } from "../../../proxy/address.js";
import type { FailureKind } from "../../evidence/failure-kinds.js";
import type { TrafficEvent } from "../../evidence/traffic.js";
import { parseReference, type ImageReference } from "../../formats/image-reference.js";
import type { Diagnosis, Evidence } from "../findings.js";
import { loginEnvironment } from "../../formats/shell-profile.js";
import { noProxyMatches } from "../../formats/no-proxy.js";
import { unitEnvironment } from "../../formats/systemd/unit-environment.js";
import type { Setup } from "../setup.js";
import type { Variable } from "../../formats/proxy-variables.js";
import { meansProxy } from "../../formats/proxy-url.js";
import { statementsOf, writtenIn, type Statement, type Written } from "../../formats/intent/statements.js";
import { isDaemons, readAlone, sourceOf } from "./unit-files.js";

/** A variable that the fetching process has, and the assignment that it comes from. */
export interface InEffect {
  name: string;
  value: string;
  source?: Written;
}

/** The evidence, read once for all the rules. */
export interface PullAnalysis {
  evidence: Evidence;
  setup: Setup;
  image: ImageReference;
  versionIs(range: string): boolean;
  failure?: FailureKind | null;
  traffic: TrafficEvent[];
  statements: Statement[];
  written: Written[];
  model: ReturnType<typeof unitEnvironment>;
  /** The process that talks to the registry, and its variables. */
  fetcher: "daemon" | "ctr";
  environment: Record<string, string>;
  /** What ctr's shell has, before sudo. */
  shell: Record<string, string>;
  proxy?: InEffect;
  noProxy?: InEffect;
  /** An outside host that the node tried to reach by itself, in vain. */
  wentDirect?: Endpoint;
  /** An internal host that was sent to the proxy. */
  sentToProxy?: Endpoint;
  /** The pull failed for want of a proxy that lets it in. */
  proxyFailed: boolean;
  /** The variable that the pull needed and did not have right. */
  needed?: Variable;
  /** Assignments of that variable, written for the daemon, which it did not get as they were meant. */
  lost: Written[];
}

export type CauseCheck = (analysis: PullAnalysis) => Diagnosis | undefined;

export const hostOf = (registry: string): string => registry.replace(/:\d+$/, "").toLowerCase();

export const exempts = (list: string, { host, port }: Endpoint): boolean =>
  list.split(",").some((entry) => noProxyMatches(entry.trim(), host, port));

/** Whether systemd reads an assignment's line as it was meant. */
export const isSound = ({ name, value, statement }: Written): boolean =>
  readAlone(statement.text, statement.syntax).get(name)?.value === value;

function readTraffic({ pull, setup }: Evidence, image: ImageReference): Pick<PullAnalysis, "wentDirect" | "sentToProxy"> {
  const { internal, proxy } = setup.network;
  const isInternal = (host: string): boolean => internal.some((other) => hostOf(other) === host);
  const traffic = pull?.traffic ?? [];
  const target = (event?: TrafficEvent): Endpoint | undefined =>
    event && { host: event.host, port: event.port ?? image.port };
  // A dial that fails on the way to a proxy is not a try at the registry.
  const direct = traffic.filter(({ from, blocked, host }) => from === "node" && blocked && host !== proxy.host);
  const stopped =
    direct.find(({ seenBy }) => seenBy === "firewall") ??
    (pull?.failure === "dns-failure" ? direct.find(({ seenBy }) => seenBy === "dns") : undefined);
  return {
    wentDirect: pull?.failure === "proxy-unreachable" || isInternal(stopped?.host ?? "") ? undefined : target(stopped),
    sentToProxy: target(traffic.find(({ seenBy, blocked, host }) => seenBy === "proxy" && blocked && isInternal(host))),
  };
}

export function analysePull(evidence: Evidence): PullAnalysis {
  const { setup, pull } = evidence;
  const versionIs = (range: string): boolean => semver.satisfies(semver.coerce(evidence.containerd) ?? "", range);
  const image = parseReference(setup.image);
  const statements = setup.files.flatMap(statementsOf);
  const written = writtenIn(statements);
  const model = unitEnvironment(setup.files);

  const isLocal = versionIs("<2") || setup.ctrArgs.some((flag) => /^--local(=true)?$/.test(flag));
  const fetcher = setup.client === "ctr" && isLocal ? "ctr" : "daemon";
  const shell = { ...(setup.clientShell === "root" ? {} : loginEnvironment(setup.files)), ...setup.clientEnv };
  const environment = fetcher === "daemon" ? (evidence.environment ?? {}) : setup.clientShell === "sudo" ? {} : shell;

  const source = (name: string): Written | undefined => {
    const variable = model.variables.get(name);
    if (fetcher === "daemon") return variable && sourceOf(written, { name, ...variable });
    if (name in setup.clientEnv) return undefined;
    const forShell = written.filter((one) => one.name === name && one.statement.syntax === "shell");
    return forShell.findLast(({ value }) => value === shell[name]) ?? forShell.at(-1);
  };
  const inEffect = (...variables: Variable[]): InEffect | undefined => {
    const name = variables.flatMap((one) => [one, one.toLowerCase()]).find((one) => environment[one]);
    return name ? { name, value: environment[name] ?? "", source: source(name) } : undefined;
  };
  // The Go of containerd 1.4 falls back on HTTP_PROXY.
  const proxy = versionIs("<1.5") ? inEffect("HTTPS_PROXY", "HTTP_PROXY") : inEffect("HTTPS_PROXY");
  const noProxy = inEffect("NO_PROXY");

  const traffic = pull?.traffic ?? [];
  const { wentDirect, sentToProxy } = readTraffic(evidence, image);
  const failure = pull?.failure;
  const bypassed = proxy && wentDirect && noProxy && exempts(noProxy.value, wentDirect);
  const admitted = traffic.some(({ seenBy, answer }) => seenBy === "proxy" && /^(2..|403)$/.test(answer));
  const atProxy = /^proxy-(unreachable|not-tls|auth-required)$/.test(failure ?? "");
  const unanswered = proxy && !admitted && !meansProxy(proxy.value, setup.network.proxy) && pull?.route !== "direct";
  const proxyFailed = Boolean(pull && !pull.ok && (wentDirect ? !bypassed : (atProxy && !admitted) || unanswered));
  const needed = sentToProxy ? "NO_PROXY" : proxyFailed ? "HTTPS_PROXY" : undefined;

  const current = needed === "NO_PROXY" ? noProxy : proxy;
  const lost = written
    .filter(({ statement }) => fetcher === "daemon" && needed && isDaemons(statement.file))
    .filter((one) => one.variable === needed || (current?.source === one && !isSound(one)))
    .filter(({ value }) => value && value !== current?.value)
    .reverse();
  // prettier-ignore
  return {
    evidence, setup, image, versionIs, failure, traffic, statements, written, model, fetcher, environment, shell,
    proxy, noProxy, wentDirect, sentToProxy, proxyFailed, needed, lost,
  };
}
