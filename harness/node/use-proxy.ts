import { requireKnownOptions, UsageError } from "../support/errors.js";
import { describeStep } from "../evidence/describe-step.js";
import type { Login } from "../../proxy/logins.js";
import { withLogin } from "../services/proxy-urls.js";
import { writeFile } from "./files.js";
import { admitLogin } from "./logins.js";
import type { Machine } from "./machine.js";
import type { LabForNode } from "./steps.js";
import { runUnitJob } from "./unit-jobs.js";

export interface UseProxyOptions {
  /** Another proxy than `lab.proxy`: one that `addParent()` gave, or any URL. */
  proxy?: string | { url: string };
  login?: Login;
  /** The entries of NO_PROXY, or its whole value. */
  noProxy?: string | readonly string[];
}

function proxyVariablesFor(lab: LabForNode, options: UseProxyOptions): Record<string, string> {
  requireKnownOptions("node.useProxy()", options, ["proxy", "login", "noProxy"]);
  const { proxy = lab.proxyUrl(), login, noProxy } = options;
  const plainUrl = typeof proxy === "string" ? proxy : proxy?.url;
  if (!plainUrl) throw new UsageError('"proxy" of node.useProxy() must be a URL, or one of the lab\'s proxies.');
  if (login) admitLogin(login, lab.redactor);
  const url = login ? withLogin(plainUrl, login) : plainUrl;
  return { HTTP_PROXY: url, HTTPS_PROXY: url, ...(noProxy !== undefined && { NO_PROXY: [noProxy].flat().join(",") }) };
}

export async function useProxy(machine: Machine, lab: LabForNode, options: UseProxyOptions): Promise<void> {
  const { path, content } = machine.runtimePart("proxyFile", "node.useProxy()")(proxyVariablesFor(lab, options));
  lab.files.push(await writeFile(machine, path, content, {}, lab.redactor));
  const { name, daemon } = machine.runtime;
  if (!daemon) return;
  const restart = await runUnitJob(machine, lab, "restart", daemon.unit, {});
  if (!restart.ok) throw new Error(`node.useProxy() could not restart ${name}.\n\n${describeStep(restart)}`);
}
