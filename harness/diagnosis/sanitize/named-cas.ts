// The daemon's SSL_CERT_FILE and SSL_CERT_DIR enter the lab by a drop-in of ours, so that they name only what we wrote.
import { localDropInFolder } from "../../formats/systemd/load-order.js";
import type { NodeFile } from "../customer.js";
import { ownFile } from "../own-files.js";
import { casNamedBy, systemBundle, systemFolder, type TrustVariable } from "../trust-variables.js";
import { namedCasFolder } from "./destinations.js";
import type { FilePlacement } from "./placement.js";
import { certificateFormat } from "./plain-files.js";

export function placeNamedCas(variables: readonly TrustVariable[], placement: FilePlacement): NodeFile[] {
  for (const ca of casNamedBy(variables, placement.given))
    placement.place(ca, certificateFormat, namedCasFolder + ca.path);
  const isInEffect = ({ file }: TrustVariable): boolean =>
    !placement.given.some(({ path, changedSinceStart }) => path === file && changedSinceStart);
  const lines = variables.filter(isInEffect).map(({ name, places }) => {
    const system = name === "SSL_CERT_DIR" ? systemFolder : systemBundle;
    return `Environment=${name}=${places.map(({ path, pattern }) => (pattern ? namedCasFolder + path : system)).join(":")}`;
  });
  const path = `${localDropInFolder(placement.destinations.service.unit)}/~pullrig-trust.conf`;
  return lines.length > 0 ? [ownFile(path, "drop-in", ["[Service]", ...lines])] : [];
}
