import type { Login } from "../../../proxy/logins.js";
import type { OutsideSetting } from "../customer.js";
import { isLoopback, intendedUrl } from "../../formats/proxy-url.js";
import { expand, writtenIn } from "../../formats/intent/statements.js";
import { statementsOf, isDaemons, sourceOf } from "./unit-files.js";
import { runtimeOf, serviceEnvironment } from "../runtimes/index.js";
import type { Setup } from "../setup.js";

const byPreference = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"];

/** The proxy that the daemon gets, if that can be a real one, or else the best that is written anywhere. */
export function intendedProxy(
  setup: Pick<Setup, "runtime" | "files">,
  outsideSettings: readonly OutsideSetting[],
): { host: string; port: number; tls?: boolean; socks?: boolean; login?: Login } | undefined {
  const written = writtenIn(statementsOf(setup));
  const { variables } = serviceEnvironment(setup);
  // The line is a better witness than the value that arrived, which systemd may have mangled.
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
  const urls = [
    ...settings(runtimeOf(setup).diagnosis.proxySettings?.(setup.files) ?? []),
    ...effective,
    ...ranked(written.filter(({ statement }) => isDaemons(statement.file)).reverse()),
    ...ranked(written.filter(({ statement }) => !isDaemons(statement.file)).reverse()),
    ...settings(outsideSettings),
  ]
    .flatMap((value) => intendedUrl(expand(value, written)) ?? [])
    .filter(({ host }) => !isLoopback(host) && !host.startsWith("["));
  const [best] = urls;
  return (
    best && {
      host: best.host,
      port: best.port,
      ...(best.scheme === "https" && { tls: true }),
      ...(best.scheme.startsWith("socks") && { socks: true }),
      ...(best.login && { login: best.login }),
    }
  );
}
