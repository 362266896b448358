import { createPrivateKey, X509Certificate } from "node:crypto";
import type { KeyPair } from "./certificate-authority.js";
import { checkKeys, listOf } from "./checks.js";
import { type CheckedFault, checkFaults, type Fault } from "./faults/index.js";
import { type Login, Logins } from "./logins.js";
import { type Parent, parseParentUrl } from "./parent-url.js";
import { parsePattern, type Pattern } from "./pattern.js";
import { type Policy, RuleSet } from "./rules.js";

export { describeFault, type Fault } from "./faults/index.js";
export type { RefusalMode } from "./refusal-modes.js";

/** Plain JSON, so that it can be sent to a proxy in another process. */
export interface ProxyConfig extends Policy {
  /** If there are any, a client must give one of them by Basic authentication. */
  logins?: Login[];
  /** The proxy itself listens with TLS, using this key and certificate in PEM. */
  tls?: KeyPair;
  /** An http:// or https:// proxy to which all traffic goes on. Credentials in the URL must be percent-encoded. */
  parent?: { url: string };
  /**
   * Decrypts tunnels, except to the patterns in `except`. `authority` is a CA with an EC P-256 key. If its `cert` goes
   * on with the CA's own chain, clients are sent all of it.
   */
  intercept?: { authority: KeyPair; except: string[] };
  /** PEM roots for TLS to origins and to a parent, in place of the default ones. */
  trust?: string[];
  faults?: Fault[];
}

/** A checked configuration. It never changes, so a request keeps the one that it began under. */
export interface Settings {
  rules: RuleSet;
  logins: Logins;
  tls?: KeyPair;
  parent?: Parent;
  intercept?: { authority: KeyPair; except: Pattern[] };
  trust?: string[];
  faults: CheckedFault[];
}

const KEYS = ["rules", "otherwise", "refusal", "logins", "tls", "parent", "intercept", "trust", "faults"];

/** Throws an error that names what is wrong, and holds no secret. */
export function checkConfig(config: ProxyConfig): void {
  settingsFrom(config);
}

export function settingsFrom(config: ProxyConfig): Settings {
  checkKeys("configuration", config, KEYS);
  const { tls, parent, intercept, trust } = config;
  if (tls) checkKeyPair("tls", tls);
  if (parent) checkKeys("parent", parent, ["url"]);
  for (const root of listOf("trust", trust)) readCertificate("trust", root);
  return {
    rules: new RuleSet(config),
    logins: new Logins(listOf("logins", config.logins)),
    tls,
    parent: parent && parseParentUrl(parent.url),
    intercept: intercept && checkIntercept(intercept),
    trust,
    faults: checkFaults(listOf("faults", config.faults)),
  };
}

function checkIntercept(intercept: NonNullable<ProxyConfig["intercept"]>): Settings["intercept"] {
  checkKeys("intercept", intercept, ["authority", "except"]);
  const { authority, except } = intercept;
  const { ca, publicKey } = checkKeyPair("intercept.authority", authority);
  if (!ca || publicKey.asymmetricKeyDetails?.namedCurve !== "prime256v1") {
    throw new Error("Bad proxy intercept.authority: give a CA with an EC P-256 key, as createAuthority() makes.");
  }
  return { authority, except: listOf("intercept.except", except).map(parsePattern) };
}

function checkKeyPair(name: string, pair: KeyPair): X509Certificate {
  checkKeys(name, pair, ["key", "cert"]);
  const certificate = readCertificate(name, pair.cert);
  try {
    if (certificate.checkPrivateKey(createPrivateKey(pair.key))) return certificate;
  } catch {
    throw new Error(`Bad proxy ${name}: the key cannot be read. Give its PEM text, with no passphrase.`);
  }
  throw new Error(`Bad proxy ${name}: the key does not belong to the certificate. Give a matching pair.`);
}

function readCertificate(name: string, pem: string): X509Certificate {
  try {
    return new X509Certificate(pem);
  } catch {
    throw new Error(`Bad proxy ${name}: a certificate cannot be read. Give its PEM text, not a file name.`);
  }
}
