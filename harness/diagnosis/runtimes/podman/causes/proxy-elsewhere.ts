// podman has no proxy, though one may be written where it does not look.
import type { CauseCode } from "../../../causes/table/index.js";
import { expand } from "../../../../formats/intent/statements.js";
import { intendedEntries } from "../../../../formats/no-proxy.js";
import { formatUrl, intendedUrl, urlOf } from "../../../../formats/proxy-url.js";
import { assignedBy } from "../../../../formats/systemd/unit-environment.js";
import { readDirectives } from "../../../../formats/systemd/unit-file.js";
import type { CauseCheck, PullAnalysis } from "../../../analysis/analysis.js";
import { blame, describePlace } from "../../../analysis/blame.js";
import { wrongProcess } from "../../../causes/wrong-process.js";
import type { Diagnosis } from "../../../findings.js";
import { noProxyFor } from "../../../harm/exceptions.js";
import type { Setup, SetupFile } from "../../../setup.js";
import { intendedVariable, isSpeltRight, type ProxyVariable } from "../../../../formats/proxy-variables.js";
import { addEngineVariables, fileWithEngineList, listedVariables, type ListedVariable } from "../engine-variables.js";
import { containersFilesRead } from "../files-read.js";
import { unitOf } from "../units.js";

interface ProxyValue {
  variable?: ProxyVariable;
  value: string;
}

export const lacksProxy = ({ needed, proxy, lost }: PullAnalysis): boolean =>
  needed === "HTTPS_PROXY" && !proxy && lost.length === 0;

/** The one that is likeliest to be meant for a registry. */
export function proxyAmong<One extends ProxyValue>(settings: readonly One[]): One | undefined {
  const proxies = settings.filter(({ variable, value }) => variable && variable !== "NO_PROXY" && intendedUrl(value));
  return proxies.findLast(({ variable }) => variable === "HTTPS_PROXY") ?? proxies.at(-1);
}

/** The proxy under [engine], which shells and units both read, with the exceptions that were written beside it. */
function withEngineProxy(analysis: PullAnalysis, beside: readonly ProxyValue[]): Setup | undefined {
  const { setup, noProxy, wentDirect, versionIs } = analysis;
  const exceptions = beside.findLast(({ variable }) => variable === "NO_PROXY")?.value ?? "";
  const listed = intendedEntries(exceptions).filter((entry) => !entry.includes("$"));
  const list = noProxyFor(setup, listed, wentDirect).value;
  const proxy = `HTTPS_PROXY=${formatUrl(urlOf(setup.network.proxy))}`;
  return addEngineVariables(setup, noProxy ? [proxy] : [proxy, `NO_PROXY=${list}`], versionIs(">=3.1"));
}

function whyNotListed(setup: Setup, listed: ListedVariable): [code: CauseCode, explanation: string] {
  const { name, table, file, variable } = listed;
  const winner = fileWithEngineList(setup);
  if (!containersFilesRead(setup).includes(file))
    return ["containers-conf-not-read", "This file belongs to one user, and podman pulls as a different user."];
  if (table !== "engine")
    return [
      "containers-conf-table",
      `Only env under [engine] applies to podman itself. This ${name} ${table ? "goes to containers" : "is under no table"}.`,
    ];
  if (winner && winner !== file)
    return [
      "overridden",
      `The env list of ${describePlace({ file: winner })} is read later, and replaces this one entirely.`,
    ];
  if (variable !== "HTTPS_PROXY")
    return ["http-proxy-only", `Only ${name} is set. A registry speaks HTTPS, for which podman reads HTTPS_PROXY.`];
  if (!isSpeltRight(listed))
    return ["misspelt-variable", `podman reads HTTPS_PROXY or https_proxy, and no variable named ${name}.`];
  return ["empty-value", `podman is started with an empty ${name}, which it prefers to this one.`];
}

function inContainersConf(analysis: PullAnalysis): Diagnosis | undefined {
  const all = listedVariables(analysis.setup.files);
  const listed = proxyAmong(all.filter(({ table }) => table === "engine")) ?? proxyAmong(all);
  if (!listed) return undefined;
  const [code, explanation] = whyNotListed(analysis.setup, listed);
  return blame(code, listed, explanation, withEngineProxy(analysis, all));
}

export function quadletVariables(
  files: readonly SetupFile[],
): (ProxyValue & { name: string; section?: string; file: SetupFile; line: number })[] {
  return files
    .filter(({ role }) => role === "quadlet")
    .flatMap((file) =>
      readDirectives(file.content).flatMap((directive) =>
        assignedBy(directive, unitOf(file)).map((one) => ({
          ...directive,
          ...one,
          variable: intendedVariable(one.name),
          file,
        })),
      ),
    );
}

function inQuadlet(analysis: PullAnalysis): Diagnosis | undefined {
  const { files, runtime } = analysis.setup;
  const all = quadletVariables(files);
  const own = proxyAmong(all.filter(({ file }) => unitOf(file) === runtime.unit));
  const setting = own ?? proxyAmong(all);
  const remedy = wrongProcess(analysis)?.remedy;
  if (!setting || !remedy) return undefined;
  const { name, section } = setting;
  const found = (code: CauseCode, explanation: string): Diagnosis => ({ ...blame(code, setting, explanation), remedy });
  if (!own)
    return found("other-unit", `${name} is set for another service than ${runtime.unit}, in which podman pulls.`);
  if (section !== "Service")
    return found(
      "quadlet-section",
      `Under [${section}], ${name} goes to the container. podman's own variables are those under [Service].`,
    );
  return setting.variable === "HTTPS_PROXY"
    ? undefined
    : found("http-proxy-only", `Only ${name} is set. A registry speaks HTTPS, for which podman reads HTTPS_PROXY.`);
}

function outsideShell(analysis: PullAnalysis): Diagnosis {
  const { setup, written, shell } = analysis;
  const settings = written.map((one) => ({ ...one, value: expand(one.value, written) }));
  const inShell = Object.entries(shell).map(([name, value]) => ({ name, value, variable: intendedVariable(name) }));
  const own = proxyAmong(inShell);
  if (own && setup.clientShell === "sudo" && own.variable === "HTTPS_PROXY") {
    const explanation = "The shell has the proxy, but sudo removes it from podman's environment.";
    return blame("sudo-drops-proxy", undefined, explanation, withEngineProxy(analysis, inShell));
  }
  const setting = proxyAmong(settings);
  const beside = settings.filter(({ statement }) => statement.file === setting?.statement.file);
  const mended = withEngineProxy(analysis, own ? inShell : beside);
  if (own && own.variable !== "HTTPS_PROXY")
    return blame(
      "http-proxy-only",
      undefined,
      `The shell has only ${own.name}. A registry speaks HTTPS, for which podman reads HTTPS_PROXY.`,
      mended,
    );
  if (!setting)
    return blame(
      "no-proxy-set",
      undefined,
      "Nothing gives podman a proxy, and the node cannot reach the registry directly.",
      mended,
    );
  const { name, statement } = setting;
  if (statement.syntax === "shell")
    return blame(
      "shell-profile",
      statement,
      `This ${name} does not reach the environment in which podman is started.`,
      mended,
    );
  const explanation = `${name} is set for a service. podman has no daemon: podman pull fetches by itself, with its shell's variables.`;
  return blame("other-unit", statement, explanation, mended);
}

/** In a unit, the shared causes take over where the proxy is in none of podman's own files. */
export const proxyElsewhere: CauseCheck = (analysis) => {
  if (!lacksProxy(analysis)) return undefined;
  if (analysis.fetcher === "daemon") return inQuadlet(analysis) ?? inContainersConf(analysis);
  const bySudo = analysis.setup.clientShell === "sudo" && (analysis.shell.HTTPS_PROXY || analysis.shell.https_proxy);
  return (bySudo ? undefined : inContainersConf(analysis)) ?? outsideShell(analysis);
};
