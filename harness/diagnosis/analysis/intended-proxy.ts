import type { OutsideSetting } from "../customer.js";
import { isLoopback, intendedUrl, type ProxyServer, serverAt } from "../../formats/proxy-url.js";
import { expand, writtenIn } from "../../formats/intent/statements.js";
import { statementsOf, isDaemons, sourceOf } from "./unit-files.js";
import { runtimeOf, serviceEnvironment } from "../runtimes/index.js";
import { proxiesInConfigs } from "./proxies-in-configs.js";
import type { Setup } from "../setup.js";

const byPreference = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"];

/** The proxies that can be real ones: first the one that the daemon gets, and then the others that are written anywhere. */
export function intendedProxies(
  setup: Pick<Setup, "runtime" | "files">,
  outsideSettings: readonly OutsideSetting[],
): ProxyServer[] {
  const written = writtenIn(statementsOf(setup));
  const { variables } = serviceEnvironment(setup);
  // The written value is preferred, since systemd may have mangled the one that arrived.
  const effective = ["HTTPS_PROXY", "https_proxy"].flatMap((name) => {
    const variable = variables.get(name);
    return variable?.value ? [(sourceOf(written, { name, ...variable }) ?? variable).value] : [];
  });
  const ranked = (candidates: readonly { variable?: string; value: string }[]): string[] =>
    byPreference.flatMap((wanted) =>
      candidates.filter(({ variable }) => variable === wanted).map(({ value }) => value),
    );
  const settings = (some: readonly OutsideSetting[]): string[] =>
    ranked(some.map(({ name, value }) => ({ variable: name, value })));
  return [
    ...settings(runtimeOf(setup).diagnosis.proxySettings?.(setup.files) ?? []),
    ...effective,
    ...ranked(written.filter(({ statement }) => isDaemons(statement.file)).reverse()),
    ...ranked(written.filter(({ statement }) => !isDaemons(statement.file)).reverse()),
    ...settings(outsideSettings),
    ...proxiesInConfigs(setup).map(({ value = "" }) => value),
  ]
    .flatMap((value) => intendedUrl(expand(value, written)) ?? [])
    .filter(({ host }) => !isLoopback(host) && !host.startsWith("["))
    .map(serverAt);
}
