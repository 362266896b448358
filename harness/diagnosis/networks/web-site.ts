import { parseReference } from "../../formats/image-reference.js";
import { namedMirrors } from "../mirrors.js";
import { withEmptyMirrors } from "./failing-mirror.js";
import { withAnsweringHost, type NetworkKind } from "./network.js";

/** A web page came in place of a manifest, so the files may name a place where a web site is served. */
export const webSite: NetworkKind = (evidence) => {
  const { kind, setup } = evidence;
  if (kind !== "block-page") return [];
  const webSites = [...new Set([...namedMirrors(setup).keys(), "docker.io"])];
  const network = { ...withAnsweringHost(evidence, {}), webSites };
  const asWritten = { words: "a web site at an address that the files give for a registry", network };
  const pastMirrors = parseReference(setup.image).registry === "docker.io" && withEmptyMirrors(setup, network);
  if (!pastMirrors) return [asWritten];
  return [
    asWritten,
    {
      words: "a web site at docker.io, and a mirror that does not serve the image",
      network: pastMirrors,
      lastResort: true,
      doubt: "The mirror is asked first, and the log does not show why it did not serve the image.",
    },
  ];
};
