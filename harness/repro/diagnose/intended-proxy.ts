import type { Login } from "../../services/protocol.js";
import type { NodeFile, OutsideSetting } from "../customer.js";
import { unitEnvironment } from "../../formats/systemd/unit-environment.js";
import { isLoopback, urlMeant } from "../../formats/proxy-url.js";
import { expand, statementsOf, writtenIn } from "../../formats/intent/statements.js";
import { isDaemons, sourceOf } from "./unit-files.js";

const byPreference = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"];

/** The proxy that containerd gets, if that can be a real one, or else the best that is written anywhere. */
export function intendedProxy(
  files: readonly NodeFile[],
  outsideSettings: readonly OutsideSetting[],
): { host: string; port: number; login?: Login } | undefined {
  const written = writtenIn(files.flatMap(statementsOf));
  const { variables } = unitEnvironment(files);
  // The line is a better witness than the value that arrived, which systemd may have mangled.
  const effective = ["HTTPS_PROXY", "https_proxy"].flatMap((name) => {
    const variable = variables.get(name);
    return variable?.value ? [(sourceOf(written, { name, ...variable }) ?? variable).value] : [];
  });
  const ranked = (candidates: readonly { variable?: string; value: string }[]): string[] =>
    byPreference.flatMap((wanted) =>
      candidates.filter(({ variable }) => variable === wanted).map(({ value }) => value),
    );
  const urls = [
    ...effective,
    ...ranked(written.filter(({ statement }) => isDaemons(statement.file)).reverse()),
    ...ranked(written.filter(({ statement }) => !isDaemons(statement.file)).reverse()),
    ...ranked(outsideSettings.map(({ name, value }) => ({ variable: name, value }))),
  ]
    .flatMap((value) => urlMeant(expand(value, written)) ?? [])
    .filter(({ host }) => !isLoopback(host) && !host.startsWith("["));
  const [best] = urls;
  return best && { host: best.host, port: best.port, ...(best.login && { login: best.login }) };
}
