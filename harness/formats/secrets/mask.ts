// How bin/collect.sh masks a password. Archives hold its results, so they must not change.

/** Escapes stay, since they decide how Go and systemd read a password. The second group is what gets masked. */
const escapeOrSecret =
  /(%(?:[\dA-Fa-f]{2}|[\dA-Za-z])|\\(?:x[\dA-Fa-f]{2}|u[\dA-Fa-f]{4}|U[\dA-Fa-f]{8}|[0-7]{3}|[abfnrstv]))|([\dA-Za-z]|\P{ASCII})/gu;

/** A character is masked by the stand-in that has its length in UTF-8. */
const standIns = ["x", "é", "€", "𝑥"];

/** Keeps the length in bytes, the punctuation and whole escapes. */
export function maskPassword(password: string): string {
  return password.replace(
    escapeOrSecret,
    (found, escape?: string) => escape ?? standIns[Buffer.byteLength(found) - 1] ?? found,
  );
}

/** What sos writes for a user's name and for a password, whatever they are. */
export const sosMask = "******";

/** Whether a password in a file is what `collect` or sos makes of this secret. Only the shape can tell. */
export function isMaskOf(written: string, secret: string): boolean {
  if (written === sosMask) return true;
  const shapeOf = (text: string): string => text.replace(/[\dA-Za-z]/g, "x");
  return maskPassword(written) === written && shapeOf(written) === shapeOf(maskPassword(secret));
}
