// The networks whose proxy answers 407.
import { madeUpLogin } from "../setup.js";
import { isRegistry, type NetworkKind, type PossibleNetwork } from "./network.js";

export const basicLogin: NetworkKind = ({ kind, failed, hasProxy, proxySchemes, setup: { network } }) => {
  const mayOfferBasic = proxySchemes.length === 0 || proxySchemes.includes("basic");
  if (kind !== "proxy-auth-required" || !hasProxy || !isRegistry(failed) || !mayOfferBasic) return [];
  const sign = { viaProxy: true, shows: "A Proxy-Authenticate line says Basic" };
  const { proxy } = network;
  // Where the files mean a login that does not arrive, the network that they describe has explained it already.
  const another: PossibleNetwork = {
    words: `a proxy that requires ${proxy.login ? "different " : ""}Basic credentials`,
    network: { ...network, proxy: { ...proxy, login: madeUpLogin } },
    lastResort: true,
    doubt:
      proxy.login &&
      "Only the proxy's owner can tell whether the credentials are wrong, have expired or lack permission.",
    sign,
  };
  return [another];
};

export const windowsLogin: NetworkKind = ({ kind, failed, hasProxy, proxySchemes, setup: { network } }) => {
  if (kind !== "proxy-auth-required" || !hasProxy || !isRegistry(failed)) return [];
  if (network.proxy.socks || proxySchemes.includes("basic")) return [];
  const loginScheme = proxySchemes.length === 0 || proxySchemes.includes("ntlm") ? "ntlm" : "negotiate";
  if (!proxySchemes.includes(loginScheme) && proxySchemes.length > 0) return [];
  return [
    {
      words: `a proxy that offers ${loginScheme === "ntlm" ? "NTLM" : "Negotiate"} authentication and not Basic`,
      network: { ...network, proxy: { ...network.proxy, login: network.proxy.login ?? madeUpLogin, loginScheme } },
      lastResort: true,
      sign: { viaProxy: true, shows: "The Proxy-Authenticate lines say only NTLM or Negotiate" },
    },
  ];
};
