// The three networks in which a node is shown a certificate of a CA that is not a public one.
import { isPublicRegistry } from "../read/log/index.js";
import { serviceEnvironment } from "../runtimes/index.js";
import { casNamedBy, hideSystemStore, trustVariables } from "../trust-variables.js";
import { withFailedHost, type NetworkEvidence, type NetworkKind } from "./network.js";

/** A daemon that trusts only the CAs that its variables name has refused the certificate, so none of those signs it. */
export function withTrustedCasRuledOut(evidence: NetworkEvidence): NetworkEvidence {
  const { kind, setup } = evidence;
  const variables = trustVariables(serviceEnvironment(setup));
  if (kind !== "untrusted-certificate" || setup.staleEnvironment || !hideSystemStore(variables)) return evidence;
  const otherCas = casNamedBy(variables, setup.files).map(({ path }) => path);
  return { ...evidence, setup: { ...setup, network: { ...setup.network, otherCas } } };
}

export const privateCa: NetworkKind = (evidence) => {
  const { kind, failed } = evidence;
  if (kind !== "untrusted-certificate" || isPublicRegistry(failed.host)) return [];
  return [
    {
      words: `a registry, ${failed.name}, whose certificate is from a private CA`,
      network: withFailedHost(evidence, { tls: "private-ca" }),
      sign: { shows: "The issuer is the registry itself or its owner's CA, and public sites have their usual issuers" },
    },
  ];
};

export const decryptingProxy: NetworkKind = ({ kind, failed, hasProxy, setup: { network } }) => {
  if (kind !== "untrusted-certificate" || failed.side === "inside" || !hasProxy) return [];
  return [
    {
      words: "a proxy that decrypts TLS",
      network: { ...network, intercept: true },
      sign: { viaProxy: true, shows: "The issuer is the proxy's CA, as it is for any public site" },
    },
  ];
};

export const decryptingFirewall: NetworkKind = ({ kind, failed, setup: { network, files } }) => {
  if (kind !== "untrusted-certificate" || failed.side === "inside") return [];
  // Someone who has added a CA knows of one.
  const mayLackPublicCas = isPublicRegistry(failed.host) && !files.some(({ role }) => role === "certificate");
  return [
    {
      words: "a firewall that decrypts TLS",
      network: { ...network, egress: "open", decryptingFirewall: true },
      doubt: mayLackPublicCas
        ? "A node whose ca-certificates package is missing or old gives the same error. The certificate's issuer tells which it is."
        : undefined,
      sign: { shows: "The issuer is the company's or a firewall maker's CA, as it is for any public site" },
    },
  ];
};
