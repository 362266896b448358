// The evidence of a failed pull, read once for all the checks of causes.
import type { FailureKind } from "../../evidence/failure-kinds.js";
import type { Step } from "../../evidence/results.js";
import type { TrafficEvent } from "../../evidence/traffic.js";
import { parseReference, type ImageReference } from "../../formats/image-reference.js";
import type { Assignment } from "../../formats/intent/assignments.js";
import { isSound, writtenIn } from "../../formats/intent/statements.js";
import { exempts, noProxyEntries } from "../../formats/no-proxy.js";
import { meansProxy } from "../../formats/proxy-url.js";
import type { ProxyVariable } from "../../formats/proxy-variables.js";
import { unitEnvironment, type UnitEnvironment } from "../../formats/systemd/unit-environment.js";
import type { Login } from "../../../proxy/logins.js";
import type { NodeFile, OutsideSetting } from "../customer.js";
import type { Diagnosis, PullEvidence, Remedy } from "../findings.js";
import { clientShellVariables } from "../login-shell.js";
import { isInRange } from "../runtimes/versions.js";
import type { Setup, SetupFile } from "../setup.js";
import { wrongTurnsOf, type WrongTurns } from "./traffic.js";
import { isDaemons, sourceOf, statementsOf, type Statement, type WrittenVariable } from "./unit-files.js";

/** The process that talks to the registry. */
type Fetcher = "daemon" | "client";

/** A variable that the fetcher has, and the assignment that it comes from. */
export interface InEffect {
  name: string;
  value: string;
  source?: WrittenVariable;
  /** In place of `source`, for a value from the runtime's own config: where it stands, and how to give it another. */
  configured?: { file: SetupFile; line: number; change(value: string): Setup | undefined };
}

/** What the files say, and who fetches. */
export interface Background {
  runtime: RuntimeDiagnosis;
  evidence: PullEvidence;
  setup: Setup;
  image: ImageReference;
  versionIs(range: string): boolean;
  failure?: FailureKind | null;
  traffic: TrafficEvent[];
  statements: Statement[];
  written: WrittenVariable[];
  /** What systemd makes of the files. */
  bySystemd: UnitEnvironment;
  fetcher: Fetcher;
  /** What the client's shell has, before sudo. */
  shell: Record<string, string>;
}

interface Proxying extends WrongTurns {
  proxy?: InEffect;
  noProxy?: InEffect;
}

export interface PullAnalysis extends Background, Proxying {
  /** The pull failed for want of a proxy that lets it in. */
  proxyFailed: boolean;
  /** The variable that the pull needed and did not have right. */
  needed?: ProxyVariable;
  /** Assignments of that variable, written for the daemon, which it did not get as they were meant. The last comes first. */
  lost: WrittenVariable[];
}

export type CauseCheck = (analysis: PullAnalysis) => Diagnosis | undefined;

/** What a runtime tells the diagnosis about itself. */
export interface RuntimeDiagnosis {
  fetcher: (setup: Setup, versionIs: Background["versionIs"]) => Fetcher;
  /** The range of its versions whose Go falls back on HTTP_PROXY for HTTPS. */
  fallsBackOnHttpProxy?: string;
  /** A variable that it gets otherwise than as systemd or the shell has set it. Undefined leaves it to those. */
  variableInEffect?(variable: ProxyVariable, background: Background): InEffect | undefined;
  /** What its unit's process gets, if a script adds to systemd's variables. */
  environment?(setup: Pick<Setup, "runtime" | "files">): UnitEnvironment;
  /** The daemon gets a variable with this before its name in place of the one without. */
  variablePrefix?(setup: Setup): string | undefined;
  /** Sets new variables in the file that its project documents. Undefined leaves them to a drop-in. */
  setVariables?: (setup: Setup, assignments: readonly Assignment[]) => Setup | undefined;
  /** The proxy settings in its own configs, as their author meant them. */
  proxySettings?(files: readonly NodeFile[]): OutsideSetting[];
  /** Its own causes, which come before the shared ones: of a daemon that does not serve, and of a pull that fails. */
  causes: { startUp: CauseCheck[]; routing: CauseCheck[] };
  /** A config that the customer's own version is known to refuse, whatever the lab's does with it. */
  refusedByVersion?(setup: Setup): Diagnosis | undefined;
  /** Its ways to do what the shared causes call for. `registry` is `HOST[:PORT]`. */
  remedies: {
    allowPlainHttp(analysis: PullAnalysis, registry: string): Remedy | undefined;
    /** Sends pulls of the image's registry to the mirror at this URL. */
    useMirror(analysis: PullAnalysis, url: string): Remedy | undefined;
    /** The login is made up, and the steps say where the real one goes. */
    giveLogin(analysis: PullAnalysis, registry: string, login: Login): Remedy | undefined;
  };
}

function backgroundOf(evidence: PullEvidence, runtime: RuntimeDiagnosis): Background {
  const { setup, pull } = evidence;
  const versionIs = (range: string): boolean => isInRange(evidence.program?.version ?? evidence.containerd, range);
  const statements = statementsOf(setup);
  const prefix = runtime.variablePrefix?.(setup);
  return {
    runtime,
    evidence,
    setup,
    image: parseReference(setup.image),
    versionIs,
    failure: pull?.failure,
    traffic: pull?.traffic ?? [],
    statements,
    written: writtenIn(statements).map((one) => (prefix && one.name.startsWith(prefix) ? { ...one, prefix } : one)),
    bySystemd: runtime.environment?.(setup) ?? unitEnvironment(setup.runtime.unit, setup.files),
    fetcher: runtime.fetcher(setup, versionIs),
    shell: clientShellVariables(setup),
  };
}

/** The variables that the fetcher is started with. */
export function fetchersEnvironment({ fetcher, evidence, setup, shell }: Background): Record<string, string> {
  if (fetcher === "daemon") return evidence.environment ?? {};
  return setup.clientShell === "sudo" ? {} : shell;
}

/** The assignment from which systemd gives the daemon this variable. */
export function daemonsAssignment(name: string, { bySystemd, written }: Background): WrittenVariable | undefined {
  const variable = bySystemd.variables.get(name);
  return variable && sourceOf(written, { name, ...variable });
}

function assignmentBehind(name: string, background: Background): WrittenVariable | undefined {
  const { fetcher, written, setup, shell } = background;
  if (fetcher === "daemon") return daemonsAssignment(name, background);
  if (name in setup.clientEnv) return undefined;
  const inProfiles = written.filter((one) => one.name === name && one.statement.syntax === "shell");
  return inProfiles.findLast(({ value }) => value === shell[name]) ?? inProfiles.at(-1);
}

/** The first of these variables that the fetcher has, in capitals or else in lower case. */
function firstInEffect(variables: ProxyVariable[], background: Background): InEffect | undefined {
  const own = variables.map((variable) => background.runtime.variableInEffect?.(variable, background)).find(Boolean);
  if (own) return own;
  const environment = fetchersEnvironment(background);
  const prefix = (background.fetcher === "daemon" && background.runtime.variablePrefix?.(background.setup)) || "";
  const name = variables
    .flatMap((one) => [one, one.toLowerCase()])
    .map((one) => (prefix + one in environment ? prefix + one : one))
    .find((one) => environment[one]);
  return name ? { name, value: environment[name] ?? "", source: assignmentBehind(name, background) } : undefined;
}

function lackedWorkingProxy(pull: Step, { network }: Setup, { wentDirect, proxy, noProxy }: Proxying): boolean {
  const { loginScheme, down } = network.proxy;
  // No value of a proxy variable gets past an air gap, or past NTLM or Negotiate.
  if (network.airGap || (loginScheme && pull.failure === "proxy-auth-required")) return false;
  if (down && proxy && meansProxy(proxy.value, network.proxy)) return false;
  if (wentDirect) {
    const bypassedOnPurpose = proxy && noProxy && exempts(noProxyEntries(noProxy.value), wentDirect);
    return !bypassedOnPurpose;
  }
  const proxyAdmittedIt = pull.traffic.some(({ seenBy, answer }) => seenBy === "proxy" && /^(2..|403)$/.test(answer));
  if (proxyAdmittedIt) return false;
  const failedAtProxy = /^proxy-(unreachable|not-tls|auth-required)$/.test(pull.failure ?? "");
  const hadWrongProxy = proxy !== undefined && !meansProxy(proxy.value, network.proxy) && pull.route !== "direct";
  return failedAtProxy || hadWrongProxy;
}

function lostAssignments(written: WrittenVariable[], needed: ProxyVariable, current?: InEffect): WrittenVariable[] {
  const arrivedMangled = (one: WrittenVariable): boolean => current?.source === one && !isSound(one);
  return (
    written
      .filter((one) => isDaemons(one.statement.file) && (one.variable === needed || arrivedMangled(one)))
      // Only a line that systemd reads can be lost in the ways that the checks know.
      .filter(({ statement }) => statement.syntax !== "shell")
      .filter(({ value }) => value && value !== current?.value)
      .reverse()
  );
}

export function analysePull(evidence: PullEvidence, runtime: RuntimeDiagnosis): PullAnalysis {
  const { setup, pull } = evidence;
  const background = backgroundOf(evidence, runtime);
  const { fallsBackOnHttpProxy: oldVersions } = runtime;
  const fallsBack = oldVersions !== undefined && background.versionIs(oldVersions);
  const proxying: Proxying = {
    ...wrongTurnsOf(pull, setup),
    proxy: firstInEffect(fallsBack ? ["HTTPS_PROXY", "HTTP_PROXY"] : ["HTTPS_PROXY"], background),
    noProxy: firstInEffect(["NO_PROXY"], background),
  };
  const proxyFailed = pull !== undefined && !pull.ok && lackedWorkingProxy(pull, setup, proxying);
  const needed = proxying.sentToProxy ? "NO_PROXY" : proxyFailed ? "HTTPS_PROXY" : undefined;
  const current = needed === "NO_PROXY" ? proxying.noProxy : proxying.proxy;
  const lost = needed && background.fetcher === "daemon" ? lostAssignments(background.written, needed, current) : [];
  return { ...background, ...proxying, proxyFailed, needed, lost };
}
