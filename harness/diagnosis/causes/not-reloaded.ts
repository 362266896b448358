import { blame } from "../analysis/blame.js";
import { daemonsAssignment, type CauseCheck } from "../analysis/analysis.js";
import type { Diagnosis } from "../findings.js";
import { leftOutOfLab } from "../sanitize/left-out.js";
import { commandSettings } from "../sanitize/service-settings.js";
import type { Setup } from "../setup.js";

const givingVariables = ["unit", "drop-in", "environment-file", "daemon-script", "manager-config"];

/** An unknown program that starts the daemon can give it any variables. */
function startedByWrapper(setup: Setup, name: string): Diagnosis | undefined {
  const [command] = commandSettings(setup);
  const file = setup.files.find(({ path }) => path === command?.file);
  if (!file || !leftOutOfLab(setup).unknown.some(({ text }) => text === "ExecStart")) return undefined;
  const explanation = `The running ${setup.runtime.name} does not have the ${name} that its files set, and nothing shows that they changed after its start. This line starts it through another program, which may clear or change its variables.`;
  const restarted = { ...setup, staleEnvironment: undefined };
  const caveat = `Before the restart, read the program that this line starts, and make it pass ${name} on.`;
  return {
    ...blame("started-by-wrapper", { file, line: command?.line }, explanation, restarted, caveat),
    unlessLogged: "pullrig has not seen the program that starts the daemon.",
  };
}

export const notReloaded: CauseCheck = (analysis) => {
  const { setup, runtime, statements, bySystemd, failure, needed, fetcher, wentDirect } = analysis;
  const running = setup.staleEnvironment;
  if (!running || fetcher !== "daemon") return undefined;
  const changed = setup.files.filter(({ changedSinceStart }) => changedSinceStart);
  const restarted = { ...setup, staleEnvironment: undefined };

  const certificate = changed.find(({ role }) => role === "certificate");
  if (failure === "untrusted-certificate" && certificate) {
    const explanation = `This CA certificate was added after ${setup.runtime.name} had started, and ${setup.runtime.name} reads the trust store only once.`;
    return blame("ca-not-reloaded", { file: certificate }, explanation, restarted);
  }

  const variables =
    needed === "NO_PROXY" ? ["NO_PROXY"] : needed || wentDirect ? ["HTTPS_PROXY", "NO_PROXY", "HTTP_PROXY"] : [];
  const name = variables
    .flatMap((one) => [one, one.toLowerCase()])
    .flatMap((one) => [one, (runtime.variablePrefix?.(setup) ?? "") + one])
    .find((one) => (bySystemd.variables.get(one)?.value ?? "") !== (running[one] ?? ""));
  if (name) {
    const byWrapper = changed.some(({ role }) => givingVariables.includes(role))
      ? undefined
      : startedByWrapper(setup, name);
    if (byWrapper) return byWrapper;

    const explanation = `The running ${setup.runtime.name} does not have the ${name} that its files now set. It has not been restarted since they changed, or systemd was not reloaded first.`;
    return blame("not-reloaded", daemonsAssignment(name, analysis)?.statement, explanation, restarted);
  }
  const config = changed.find(
    ({ role }) =>
      !["hosts-toml", "certificate", "etc-hosts"].includes(role) && !statements.some(({ file }) => file.role === role),
  );
  const explanation = `This file changed after ${setup.runtime.name} had started, and ${setup.runtime.name} reads it only at its start.`;
  return config && blame("not-reloaded", { file: config }, explanation, restarted);
};
