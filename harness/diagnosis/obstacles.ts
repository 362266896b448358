// What the lab cannot play, so that no answer of its own would be about the customer's node.
import { UsageError } from "../support/errors.js";
import { meansNodeItself, parseReference } from "../formats/image-reference.js";
import { writtenIn } from "../formats/intent/statements.js";
import { intendedUrl } from "../formats/proxy-url.js";
import { runtimeOf } from "./runtimes/index.js";
import { statementsOf } from "./analysis/unit-files.js";
import type { NetworkEvidence } from "./networks/index.js";
import { namedMirrors } from "./mirrors.js";

const isIpv6 = (host = ""): boolean => host.startsWith("[") && host !== "[::1]";

/** Says in a sentence why the lab cannot play this node, or gives undefined if it can. */
export function obstacleIn({ setup, hasProxy, logged, kind }: NetworkEvidence): string | undefined {
  const { host, registry } = parseReference(setup.image);
  if (meansNodeItself(host) && namedMirrors(setup).size === 0 && kind !== "connection-refused") {
    const itself = `${registry} is the node itself, which no proxy setting affects`;
    if (!logged) throw new UsageError(`${itself}. Give --image an image from another host.`);
    return `${itself}, and the lab does not know what listens there.`;
  }
  const { layout } = setup.runtime;
  if (layout)
    return `The lab cannot rebuild ${layout.name}, so it did not replay this. The answer rests on the files and the log alone.`;
  const ofRuntime = runtimeOf(setup).obstacle?.(setup);
  if (ofRuntime) return ofRuntime;
  if (hasProxy) return undefined;
  const proxies = writtenIn(statementsOf(setup)).filter(({ variable }) => variable && variable !== "NO_PROXY");
  if (proxies.some(({ value }) => isIpv6(intendedUrl(value)?.host)))
    return "The proxy has an IPv6 address, and the lab's proxy has only IPv4. If it has a name or an IPv4 address too, put that in a copy of the files.";
  return undefined;
}
