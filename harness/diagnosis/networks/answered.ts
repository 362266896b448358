// The stages from TLS on: the host was reached, and the lab's host must give its answer.
import type { FailureKind } from "../../evidence/failure-kinds.js";
import { namedMirrors } from "../mirrors.js";
import { isPublicRegistry } from "../read/log/index.js";
import { madeUpLogin, type RegistryState } from "../setup.js";
import {
  isRegistry,
  signs,
  withAnsweringHost,
  withFailedHost,
  type NetworkEvidence,
  type PossibleNetwork,
} from "./network.js";

/** The state in which a registry gives an answer. */
interface AnsweringState extends Pick<PossibleNetwork, "doubt" | "sign" | "lastResort"> {
  kind: FailureKind;
  /** What the error must also say. */
  says?: RegExp;
  when?(evidence: NetworkEvidence): boolean;
  state: RegistryState;
  /** To follow "a registry, NAME,". */
  words: string;
}

/** A public registry's certificate is sound, so there such errors come from the node's clock, its DNS or a middlebox. */
const isPrivate = ({ failed }: NetworkEvidence): boolean => !isPublicRegistry(failed.host);
/** A 403 may be a proxy's, or the answer to a login that lacks a right. */
const wantsLogin = ({ failed, logged }: NetworkEvidence): boolean =>
  isRegistry(failed) && !/\b403\b/.test(logged?.message ?? "");

const wrongName = {
  kind: "wrong-name-certificate",
  when: isPrivate,
  state: { tls: "wrong-name" },
  words: "whose certificate is for another name",
} as const;
const login = {
  kind: "registry-unauthorized",
  when: wantsLogin,
  state: { login: madeUpLogin },
  words: "that requires credentials",
} as const;

/** The first row that fits counts. */
const answers: AnsweringState[] = [
  {
    kind: "untrusted-certificate",
    when: isPrivate,
    state: { tls: "private-ca" },
    words: "whose certificate is from a private CA",
    sign: { shows: "The issuer is the registry itself or its owner's CA, and public sites have their usual issuers" },
  },
  { ...wrongName, says: /IP SANs|legacy Common Name/ },
  {
    ...wrongName,
    doubt:
      "The certificate may lack the name, or the name may resolve to another server, such as the default backend of an ingress.",
  },
  {
    kind: "expired-certificate",
    when: isPrivate,
    state: { tls: "expired" },
    words: "whose certificate has expired",
    doubt: "A node whose clock is wrong gives the same error, as does an expired CA in the chain.",
  },
  {
    kind: "registry-not-tls",
    when: ({ failed }) => failed.side !== "outside" || failed.port !== 443,
    state: { tls: "none" },
    words: "that speaks plain HTTP",
  },
  {
    ...login,
    says: /invalid username\/password|incorrect username or password|fetch oauth token.*\b401\b/,
    state: { login: madeUpLogin, refusesLogin: true },
    words: "that rejects the node's credentials",
  },
  { ...login, says: /no basic auth credentials|anonymous token.*\b401\b/ },
  // No pull secret reaches a pause image.
  { ...login, says: /\b401\b/, when: (evidence) => wantsLogin(evidence) && evidence.setup.client === "sandbox" },
  {
    ...login,
    says: /repository does not exist|resource is denied/,
    doubt:
      "A registry gives the same answer for a repository that does not exist, and for credentials that are wrong or have expired. Check the image's name too.",
  },
  {
    ...login,
    doubt: "Wrong or expired credentials give the same error, and the log does not show whether any were sent.",
  },
  {
    kind: "not-found",
    state: { lacksImage: true },
    words: "that lacks the image",
    lastResort: true,
    sign: { shows: signs.answers },
  },
];

function byRegistry(evidence: NetworkEvidence): PossibleNetwork[] {
  const { kind, logged, failed } = evidence;
  const answer = answers.find(
    (one) => one.kind === kind && (one.says?.test(logged?.message ?? "") ?? true) && (one.when?.(evidence) ?? true),
  );
  if (!answer) return [];
  const { state, words, doubt, sign, lastResort } = answer;
  const network = (logged?.stage === "tls" ? withFailedHost : withAnsweringHost)(evidence, state);
  return [{ words: `a registry, ${failed.name}, ${words}`, network, doubt, sign, lastResort }];
}

/** An outside host's certificate may come from whatever stands on the way to it. */
function byMiddlebox({ failed, hasProxy, setup: { network, files } }: NetworkEvidence): PossibleNetwork[] {
  if (failed.side === "inside") return [];
  const proxy = {
    words: "a proxy that decrypts TLS",
    network: { ...network, intercept: true },
    sign: { viaProxy: true, shows: "The issuer is the proxy's CA, as it is for any public site" },
  };
  // A node with an added CA has a private signer, so missing public CAs are not suspected there.
  const mayLackPublicCas = isPublicRegistry(failed.host) && !files.some(({ role }) => role === "certificate");
  const firewall: PossibleNetwork = {
    words: "a firewall that decrypts TLS",
    network: { ...network, egress: "open", decryptingFirewall: true },
    doubt: mayLackPublicCas
      ? "A node whose ca-certificates package is missing or old gives the same error. The certificate's issuer tells which it is."
      : undefined,
    sign: { shows: "The issuer is the company's or a firewall maker's CA, as it is for any public site" },
  };
  return hasProxy ? [proxy, firewall] : [firewall];
}

/** A web page came in place of a manifest, so the files may name a place where a web site is served. */
function byWebSite(evidence: NetworkEvidence): PossibleNetwork {
  const webSites = [...new Set([...namedMirrors(evidence.setup).keys(), "docker.io"])];
  const network = { ...withAnsweringHost(evidence, {}), webSites };
  return { words: "a web site at an address that the files give for a registry", network };
}

export function answeringHost(evidence: NetworkEvidence): PossibleNetwork[] {
  if (evidence.kind === "block-page") return [byWebSite(evidence)];
  return [...byRegistry(evidence), ...(evidence.kind === "untrusted-certificate" ? byMiddlebox(evidence) : [])];
}
