// What a node's trust store takes.
import type { NodeFile } from "./customer.js";
import type { Setup } from "./setup.js";

/** Debian's update-ca-certificates takes only the files here whose names end in .crt. */
export const addedCasFolder = "/usr/local/share/ca-certificates";

/** What a fix writes where the real CA is to go. */
export const caToCome = ["-----BEGIN CERTIFICATE-----", "-----END CERTIFICATE-----"];

export function isPem({ content }: NodeFile): boolean {
  return content.includes("-----BEGIN CERTIFICATE-----");
}

/** Red Hat's and SUSE's folders take any name and either encoding, and the lab's nodes have only Debian's. */
export function isAnchor({ path }: NodeFile): boolean {
  return path.startsWith("/etc/pki/") && path.includes("/anchors/");
}

/** Where this node takes a further CA. */
export function caFolderOf({ hasAnchors, files }: Setup): string {
  return hasAnchors || files.some(isAnchor) ? "/etc/pki/ca-trust/source/anchors" : addedCasFolder;
}
