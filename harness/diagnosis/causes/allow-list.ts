import { blame } from "../analysis/blame.js";
import { hostOf } from "../../formats/image-reference.js";
import { meansProxy } from "../../formats/proxy-url.js";
import type { CauseCode } from "./table/index.js";
import type { CauseCheck } from "../analysis/analysis.js";

/** With no proxy, a node that got as far as a redirect has its own way to the registry. */
export const firewallList: CauseCheck = ({ setup, wentDirect, proxy, image }) => {
  const { network } = setup;
  if (!wentDirect || proxy || network.proxy.basis !== "placeholder" || network.airGap) return undefined;
  const { host } = wentDirect;
  if (host !== network.tokenHost && host !== network.cdnHost) return undefined;
  if (!network.registries?.[image.registry]?.internal) return undefined;
  return blame(
    "firewall-allow-list",
    undefined,
    `The node reaches ${image.host} directly, but not ${host}, to which that registry sends it. A firewall that allows hosts by name or address must allow both.`,
    { ...setup, network: { ...network, egress: "open" } },
    "A public registry may change its hosts, so an internal mirror lasts longer.",
  );
};

const allowList: CauseCheck = ({ setup, traffic, sentToProxy, proxy }) => {
  const { allow, tokenHost, cdnHost, internal, proxy: real } = setup.network;
  const refused = traffic.findLast(
    ({ seenBy, blocked, host }) => seenBy === "proxy" && blocked && !internal.map(hostOf).includes(host),
  );
  if (!allow || real.isWebServer || !refused || sentToProxy || allow.includes(refused.host)) return undefined;
  // A 407 points to the allow-list only if the credentials are not at fault.
  const admitted = traffic.some(({ seenBy, blocked }) => seenBy === "proxy" && !blocked);
  if (refused.answer === "407" && real.login && !admitted && !(proxy && meansProxy(proxy.value, real)))
    return undefined;
  const { host } = refused;
  const [code, role]: [CauseCode, string] =
    host === tokenHost
      ? ["token-host-not-allowed", "which hands out the registry's tokens, even for a public image"]
      : host === cdnHost
        ? ["cdn-not-allowed", "to which the registry redirects its layers"]
        : ["registry-not-allowed", "which serves the image"];
  const explanation =
    refused.answer === "502"
      ? `The proxy gives no way to ${host}, ${role}. Its allow-list lacks that host, or it cannot reach the host or its own parent proxy.`
      : `The proxy's allow-list lacks ${host}, ${role}.`;
  return blame(code, undefined, explanation, {
    ...setup,
    network: { ...setup.network, allow: [...allow, host] },
  });
};

/** A pull that the registry has sent on got past every mirror, so this ranks above any mirror's fault. */
export const furtherHostRefused: CauseCheck = (analysis) => {
  const found = allowList(analysis);
  return found?.code === "registry-not-allowed" ? undefined : found;
};

export const registryRefused: CauseCheck = (analysis) => {
  const found = allowList(analysis);
  return found?.code === "registry-not-allowed" ? found : undefined;
};
