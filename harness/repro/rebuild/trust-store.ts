// A customer's CAs in the lab. We have no key for any, so the lab's signers stand in, at the same paths.
import { posix } from "node:path";
import { addedCasFolder, isAnchor, isPem } from "../../diagnosis/trust-store.js";
import type { Action } from "../actions.js";
import type { NodeFile } from "../../diagnosis/customer.js";
import { fromMoved, isInTrustStore, namedCasFolder } from "../../diagnosis/sanitize/destinations.js";
import { type Network, hasSigner } from "../../diagnosis/setup.js";

/** A file with this many certificates is a bundle of the public CAs, for which the lab's own stands. */
const fewestInBundle = 20;

/** A CA file that a setting names may be all that the daemon trusts, so only a public bundle gets the lab's own CA too. */
function writingNamed({ path, content }: NodeFile, isSigner: boolean): Action[] {
  const own: Action = isSigner ? { do: "write-ca", path, of: "signers" } : { do: "write", path, content };
  if (content.toString("latin1").split("-----BEGIN CERTIFICATE-----").length <= fewestInBundle) return [own];
  const labCa = `${namedCasFolder}.crt`;
  return [own, { do: "write-ca", path: labCa, of: "lab" }, { do: "run", command: ["sed", "-i", `$r ${labCa}`, path] }];
}

function writing(file: NodeFile, network: Network): Action[] {
  const isSigner = hasSigner(network) && !network.otherCas?.includes(fromMoved(file.path.replace(namedCasFolder, "")));
  if (file.path.startsWith(namedCasFolder)) return writingNamed(file, isSigner && isPem(file));
  if (isAnchor(file))
    return isSigner
      ? [{ do: "write-ca", path: `${addedCasFolder}/${posix.basename(file.path)}.crt`, of: "signers" }]
      : [];
  // The lab's own CA is in the trust store already.
  if (isInTrustStore(file.path) && !isSigner) return [];
  if (!isPem(file) && file.source !== "the fix") return [{ do: "write", path: file.path, content: file.content }];
  return [{ do: "write-ca", path: file.path, of: isSigner ? "signers" : "lab" }];
}

/** The real update-ca-certificates decides what counts, and runs before any CA that the node's own run never saw. */
export function caActions(cas: readonly NodeFile[], network: Network): Action[] {
  const [seen = [], unseen = []] = [false, true].map((late) =>
    cas.filter(({ notInBundle = false }) => notInBundle === late).flatMap((file) => writing(file, network)),
  );
  const needsUpdate = seen.some((action) => "path" in action && action.path.startsWith(addedCasFolder));
  return [...seen, ...(needsUpdate ? [{ do: "run" as const, command: ["update-ca-certificates"] }] : []), ...unseen];
}
