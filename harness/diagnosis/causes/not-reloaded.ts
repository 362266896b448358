import { blame } from "../analysis/blame.js";
import type { CauseCheck } from "../analysis/analysis.js";
import { sourceOf } from "../analysis/unit-files.js";

export const notReloaded: CauseCheck = ({
  setup,
  runtime,
  statements,
  bySystemd,
  written,
  failure,
  needed,
  fetcher,
  wentDirect,
}) => {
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
    const variable = bySystemd.variables.get(name);
    const source = variable && sourceOf(written, { name, ...variable });
    const explanation = `The running ${setup.runtime.name} does not have the ${name} that its files now set. It has not been restarted since they changed, or systemd was not reloaded first.`;
    return blame("not-reloaded", source?.statement, explanation, restarted);
  }
  const config = changed.find(
    ({ role }) =>
      !["hosts-toml", "certificate", "etc-hosts"].includes(role) && !statements.some(({ file }) => file.role === role),
  );
  const explanation = `This file changed after ${setup.runtime.name} had started, and ${setup.runtime.name} reads it only at its start.`;
  return config && blame("not-reloaded", { file: config }, explanation, restarted);
};
