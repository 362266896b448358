import { blame, setForClient } from "../../../analysis/blame.js";
import { formatUrl, urlOf } from "../../../../formats/proxy-url.js";
import type { CauseCheck } from "../../../analysis/analysis.js";
import { isCommand } from "../hosts.js";

const hasProxy = (environment: Record<string, string> = {}): boolean =>
  Boolean(environment.HTTPS_PROXY || environment.https_proxy);

/** The daemon has the proxy while ctr downloads the image, or the other way round. */
export const ctrEnvironment: CauseCheck = ({ setup, evidence, fetcher, shell, proxy, needed, written, lost }) => {
  if (!isCommand(setup) || needed !== "HTTPS_PROXY" || proxy) return undefined;
  const forShell = written.findLast(
    ({ variable, statement }) => variable === "HTTPS_PROXY" && statement.syntax === "shell",
  );
  if (fetcher === "daemon") {
    if (!hasProxy(shell) || lost.length > 0) return undefined;
    const sudo = setup.clientShell === "sudo";
    return blame(
      "ctr-uses-daemon",
      hasProxy(setup.clientEnv) ? undefined : forShell?.statement,
      "The proxy is in ctr's shell only. From containerd 2.0 the daemon downloads the image for ctr, and the daemon has no proxy.",
      { ...setup, clientArgs: [...setup.clientArgs, "--local"], clientShell: sudo ? "sudo -E" : setup.clientShell },
      "Or else set the proxy in a drop-in file for containerd.service.",
    );
  }
  const when = setup.client === "ctr" ? " (before containerd 2.0, or with --local)" : "";
  if (setup.clientShell === "sudo" && hasProxy(shell)) {
    const explanation = `The shell has the proxy, but sudo removes it from ${setup.client}'s environment.`;
    return blame("sudo-drops-proxy", undefined, explanation, { ...setup, clientShell: "sudo -E" });
  }
  const start = setup.clientShell === "sudo" ? { ...setup, clientShell: "sudo -E" as const } : setup;
  const remedy = setForClient(start, "HTTPS_PROXY", formatUrl(urlOf(setup.network.proxy)));
  const diagnosis = hasProxy(evidence.environment)
    ? blame(
        "ctr-ignores-daemon-proxy",
        undefined,
        `The daemon has its proxy, but ${setup.client} fetches the image by itself${when}, and has no HTTPS_PROXY of its own.`,
      )
    : blame(
        "ctr-no-proxy",
        undefined,
        `${setup.client} fetches the image by itself, and has no HTTPS_PROXY in its environment.`,
      );
  return { ...diagnosis, remedy };
};
