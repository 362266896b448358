import { blameValue } from "../analysis/blame.js";
import { formatUrl, urlOf } from "../../formats/proxy-url.js";
import { expand } from "../../formats/intent/statements.js";
import type { CauseCheck } from "../analysis/analysis.js";

export const shellExpansion: CauseCheck = (analysis) => {
  const { setup, needed, written, fetcher, sentToProxy } = analysis;
  const variable = needed === "NO_PROXY" ? analysis.noProxy : analysis.proxy;
  if (!needed || !variable || fetcher !== "daemon") return undefined;
  const expanded = expand(variable.value, written);
  // A lone $ may be a password's.
  const unknown = /\$\{\w+\}|\$\(|(^|[,@/])\$\w+(?!.*@)/.test(expanded);
  if (expanded === variable.value && !unknown) return undefined;
  if (sentToProxy && !expanded.includes(sentToProxy.host.split(".").slice(-2).join("."))) return undefined;
  const value = unknown && !sentToProxy ? formatUrl(urlOf(setup.network.proxy)) : expanded;
  const explanation = `${variable.name} refers to another variable with $. systemd does not expand variables as a shell does, so ${setup.runtime.name} gets that text literally.`;
  return blameValue(analysis, variable, "shell-expansion", explanation, value);
};
