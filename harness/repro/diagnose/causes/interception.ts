import { blame } from "../blame.js";
import { addFile } from "../edit/files.js";
import type { CauseCheck } from "../analysis.js";

const trusted = "/usr/local/share/ca-certificates/proxy-ca.crt";

export const interception: CauseCheck = ({ setup, failure, traffic, image }) => {
  if (failure !== "untrusted-certificate" || !setup.network.intercept) return undefined;
  const certificates = setup.files.filter(({ role }) => role === "certificate");
  if (
    certificates.some(
      ({ path, changedSinceStart }) => path === trusted || (changedSinceStart && setup.staleEnvironment),
    )
  )
    return undefined;
  const host = traffic.findLast(({ seenBy }) => seenBy === "proxy")?.host ?? image.host;
  const mended = addFile(setup, trusted, "certificate", ["Put the proxy's CA certificate here, in PEM form."]);
  const instruction = `Get the CA certificate from the proxy's owner. Once it is saved, run update-ca-certificates and restart ${setup.runtime.name}.`;
  const [file] = certificates;
  return file
    ? blame(
        "ca-for-one-host",
        { file },
        `The proxy re-signs every host, but this CA is not in the node's trust store, and ${setup.runtime.name} does not use it for ${host}.`,
        mended,
        instruction,
      )
    : blame(
        "ca-missing",
        undefined,
        `The proxy decrypts TLS and signs ${host} with its own CA, which the node does not trust.`,
        mended,
        instruction,
      );
};
