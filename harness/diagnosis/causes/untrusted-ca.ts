import { posix } from "node:path";
import type { Diagnosis } from "../findings.js";
import { hasSigner, possibleSigners, type Setup, type SetupFile } from "../setup.js";
import { addedCasFolder, caFolderOf, caToCome, isAnchor, isPem } from "../trust-store.js";
import { isInTrustStore } from "../sanitize/destinations.js";
import type { CauseCheck, PullAnalysis } from "../analysis/analysis.js";
import { blame } from "../analysis/blame.js";
import { addFile, moveFile, replaceFile } from "../edit/files.js";

const isAdded = ({ path }: SetupFile): boolean => path.startsWith(`${addedCasFolder}/`);
const isMisnamed = (file: SetupFile): boolean => isAdded(file) && !file.path.endsWith(".crt");

/** The CAs that were put in the trust store's folder, and never got into the store. */
export function inertCas(setup: Setup): SetupFile[] {
  const cas = possibleSigners(setup);
  const hasLiveCopy = ({ content }: SetupFile): boolean =>
    cas.some((other) => other.content.equals(content) && !isMisnamed(other) && !other.notInBundle);
  return cas.filter((file) => (isMisnamed(file) || file.notInBundle) && !hasLiveCopy(file));
}

function neverInstalled(setup: Setup): Diagnosis | undefined {
  const [file] = inertCas(setup);
  if (!file) return undefined;
  const updated = { ...file, notInBundle: false };
  if (!isMisnamed(file)) {
    const explanation =
      "This CA certificate is in the trust store's folder, but the store has not been updated since it was added, so no program trusts it.";
    return blame("ca-not-in-bundle", { file }, explanation, replaceFile(setup, file, updated));
  }
  const { dir, name } = posix.parse(file.path);
  const explanation = "update-ca-certificates takes only files whose names end in .crt, so it skips this CA.";
  return blame("ca-not-crt", { file }, explanation, moveFile(setup, updated, `${dir}/${name}.crt`));
}

function notPem(setup: Setup): Diagnosis | undefined {
  const file = possibleSigners(setup).find(
    (one) => !isPem(one) && !isAnchor(one) && one.source !== "the fix" && isAdded(one),
  );
  if (!file) return undefined;
  const mended = replaceFile(setup, file, { ...file, content: Buffer.from(`${caToCome.join("\n")}\n`) });
  const explanation =
    "This file holds no certificate in PEM form. If it is in DER form, convert it with openssl x509 -inform der.";
  return blame("ca-not-pem", { file }, explanation, mended);
}

function signerOf({ setup: { network }, traffic, image }: PullAnalysis): { host: string; why: string; owner: string } {
  const [ownCa] = Object.entries(network.registries ?? {}).find(([, { tls }]) => tls === "private-ca") ?? [];
  if (ownCa) return { host: ownCa, why: `The certificate of ${ownCa} is from a private CA`, owner: "registry" };
  const host = traffic.findLast(({ seenBy }) => seenBy !== "dns")?.host ?? image.host;
  const owner = network.intercept ? "proxy" : "firewall";
  return { host, why: `The ${owner} decrypts TLS and signs ${host} with its own CA`, owner };
}

function notInStore(analysis: PullAnalysis): Diagnosis | undefined {
  const { setup } = analysis;
  const { host, why, owner } = signerOf(analysis);
  const cas = possibleSigners(setup);
  const isFolderKnown = setup.hasAnchors !== undefined || setup.files.some((file) => isAnchor(file) || isAdded(file));
  const path = `${caFolderOf(setup)}/${owner}-ca.crt`;
  if (cas.some((file) => file.path === path || (file.changedSinceStart && setup.staleEnvironment))) return undefined;
  const mended = addFile(setup, path, "certificate", caToCome);
  const caveats = isFolderKnown
    ? []
    : ["On Red Hat's systems the folder is /etc/pki/ca-trust/source/anchors, and the command is update-ca-trust."];
  const file = cas.find((one) => !isInTrustStore(one.path));
  if (!file) return blame("ca-missing", undefined, `${why}, which the node does not trust.`, mended, ...caveats);
  const explanation = `${why}. This CA certificate is not in the node's trust store, and ${setup.runtime.name} does not use it for ${host}.`;
  return blame("ca-for-one-host", { file }, explanation, mended, ...caveats);
}

export const untrustedCa: CauseCheck = (analysis) => {
  const { setup, failure } = analysis;
  if (failure !== "untrusted-certificate" || !hasSigner(setup.network)) return undefined;
  return neverInstalled(setup) ?? notPem(setup) ?? notInStore(analysis);
};
