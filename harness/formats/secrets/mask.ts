// The password masking of bin/collect.sh. A property test holds the two together.

/** Escapes stay, since they decide how Go and systemd read a password. The second group is what gets masked. */
const escapeOrSecret =
  /(%(?:[\dA-Fa-f]{2}|[\dA-Za-z])|\\(?:x[\dA-Fa-f]{2}|u[\dA-Fa-f]{4}|U[\dA-Fa-f]{8}|[0-7]{3}|[abfnrstv]))|([\dA-Za-z]|\P{ASCII})/gu;

/** By their length in UTF-8. */
const standIns = ["x", "é", "€", "𝑥"];

const urlStart = /(_proxy=|https?:\/\/|socks5h?:\/\/)/i;
const userAndColon = /^[^:/ \t,[]+:[^ \t:]/;
const hostAndPort = /^[^:]+:\d+([^\dA-Za-z@ \t][^@ \t]*)?[ \t]/;
const atHost = /@([\dA-Za-z-]+[.:]|\[)[^ \t]*/;

/** Keeps the length in bytes, the punctuation and whole escapes. */
export function maskPassword(password: string): string {
  return password.replace(
    escapeOrSecret,
    (found, escape?: string) => escape ?? standIns[Buffer.byteLength(found) - 1] ?? found,
  );
}

/** From the first colon to the last @ that starts no digest. */
function maskLogin(text: string): string {
  const start = text.indexOf(":") + 1;
  let end = text.lastIndexOf("@");
  while (end > 0 && /^@sha(256|512):/.test(text.slice(end, end + 8))) end = text.lastIndexOf("@", end - 1);
  if (start === 0 || end < start) return text;
  return text.slice(0, start) + maskPassword(text.slice(start, end)) + text.slice(end);
}

function maskLogins(text: string, isUrl: boolean): string {
  if (!text.includes("@")) return text;
  // At the start of a URL, a password may hold spaces.
  const host = isUrl && userAndColon.test(text) && !hostAndPort.test(text) && atHost.exec(text);
  const end = host ? host.index + host[0].length : 0;
  return maskLogin(text.slice(0, end)) + text.slice(end).replace(/[^ \t]+/g, maskLogin);
}

function maskLine(line: string): string {
  if (!line.includes("@")) return line;
  return line
    .split(urlStart)
    .map((part, index) => (index % 2 === 1 ? part : maskLogins(part, index > 0)))
    .join("");
}

/** Masks the password of each `USER:PASSWORD@HOST`, with or without a scheme. A second masking changes nothing. */
export function maskPasswordsIn(text: string): string {
  return text.includes("@") ? text.split("\n").map(maskLine).join("\n") : text;
}
