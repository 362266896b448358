import { blame } from "../blame.js";
import { meansProxy } from "../../../formats/proxy-url.js";
import type { CauseCheck } from "../analysis.js";

export const allowList: CauseCheck = ({ setup, traffic, sentToProxy, proxy }) => {
  const { allow, tokenHost, cdnHost, proxy: real } = setup.network;
  const refused = traffic.findLast(({ seenBy, blocked }) => seenBy === "proxy" && blocked);
  if (!allow || !refused || sentToProxy || allow.includes(refused.host)) return undefined;
  // A 407 is about the list only if the login is not at fault.
  const admitted = traffic.some(({ seenBy, blocked }) => seenBy === "proxy" && !blocked);
  if (refused.answer === "407" && real.login && !admitted && !(proxy && meansProxy(proxy.value, real)))
    return undefined;
  const { host, port = 443 } = refused;
  const [code, role] =
    host === tokenHost
      ? ["token-host-not-allowed", "which hands out the registry's tokens, even for a public image"]
      : host === cdnHost
        ? ["cdn-not-allowed", "to which the registry redirects its layers"]
        : ["registry-not-allowed", "which serves the image"];
  return blame(
    code,
    undefined,
    `The proxy's allow-list lacks ${host}, ${role}.`,
    { ...setup, network: { ...setup.network, allow: [...allow, host] } },
    `Ask the proxy's owner to allow CONNECT to ${host}:${port}.`,
  );
};
