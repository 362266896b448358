// The networks in which a proxy refuses: the host is not on its list or is not its to serve, or it is no proxy at all.
import type { RefusalMode } from "../../../proxy/config.js";
import type { FailureKind } from "../../evidence/failure-kinds.js";
import { parseReference } from "../../formats/image-reference.js";
import { isRegistry, type NetworkEvidence, type NetworkKind } from "./network.js";

export const refusals: Partial<Record<FailureKind, RefusalMode>> = {
  "proxy-denied": "403",
  "proxy-bad-gateway": "502",
  "connection-cut": "close",
};

const hangUp = "A connection that is cut may be the proxy's refusal, but a firewall or the registry can cut one too.";

/** What web servers and registries answer to CONNECT. A proxy's rules have other statuses. */
const webServerAnswers: RefusalMode[] = [
  "400 Bad Request",
  "404 Not Found",
  "405 Method Not Allowed",
  "405 Not Allowed",
  "501 Not Implemented",
];

function webServerAnswerIn({ kind, logged }: NetworkEvidence): RefusalMode | undefined {
  return webServerAnswers.find((answer) => kind === "proxy-denied" && logged?.message.includes(`: ${answer.slice(4)}`));
}

function refusalIn(evidence: NetworkEvidence): RefusalMode | undefined {
  const { kind, failed, hasProxy, logged } = evidence;
  if (!kind || !hasProxy || webServerAnswerIn(evidence)) return undefined;
  // A cut in the middle of a download is no refusal.
  if (kind === "connection-cut" && !logged?.url) return undefined;
  // The login was good for the registry, so this 407 is about the host.
  return kind === "proxy-auth-required" && !isRegistry(failed) ? "407" : refusals[kind];
}

export const insideRegistry: NetworkKind = (evidence) => {
  const { failed, setup } = evidence;
  const refusal = refusalIn(evidence);
  if (!refusal || failed.side === "outside" || !isRegistry(failed)) return [];
  return [
    {
      words: `an internal registry, ${failed.name}, that the proxy does not serve`,
      network: { ...setup.network, refusal, internal: [...setup.network.internal, failed.name] },
      doubt: refusal === "close" ? hangUp : undefined,
      sign: { shows: "The registry answers, with 200 or 401" },
    },
  ];
};

export const allowList: NetworkKind = (evidence) => {
  const { failed, setup } = evidence;
  const refusal = refusalIn(evidence);
  if (!refusal || (failed.side === "inside" && isRegistry(failed))) return [];
  const doubts: Partial<Record<RefusalMode, string>> = {
    "502": "A 502, 503 or 504 may be the proxy's refusal, but it may also have tried the host and failed.",
    close: hangUp,
  };
  const allow = setup.network.allow ?? (failed.role === "registry" ? [] : [parseReference(setup.image).host]);
  return [
    {
      words: `a proxy whose allow-list lacks ${failed.host}`,
      network: { ...setup.network, refusal, allow },
      doubt: doubts[refusal],
      sign: { shows: "No answer, or the name does not resolve" },
    },
  ];
};

export const notAProxy: NetworkKind = (evidence) => {
  const { network } = evidence.setup;
  const refusal = webServerAnswerIn(evidence);
  if (!refusal || !evidence.hasProxy) return [];
  return [
    {
      words: `a web server, and no proxy, at ${network.proxy.host}:${network.proxy.port}`,
      network: { ...network, refusal, allow: [], proxy: { ...network.proxy, isWebServer: true } },
      doubt: `The lab's proxy stood in for that server, and answered ${refusal}. A real proxy that dislikes the request can answer so too.`,
    },
  ];
};
