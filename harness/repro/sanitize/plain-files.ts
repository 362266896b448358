import { isIP } from "node:net";
import { readAssignments } from "../../formats/environment-file.js";
import { newestSystemd } from "../../formats/systemd/unit-environment.js";
import { nameIn, type Draft } from "./draft.js";
import { assignsOnlyProxies, looksLikeProxyName, startsWithProxyName } from "./proxy-names.js";

/** PAM reads a line in pieces of about this size, and some versions take each piece for a line. */
const pamBuffer = 1000;

/**
 * systemd's versions and PAM disagree on where a value ends. So a line with a `=` is kept only if it is harmless as the
 * start of an assignment, even inside quotes.
 */
export function cleanEnvironmentFile(draft: Draft): void {
  const owners = new Map<number, { name: string; line: number }>();
  for (const assignment of readAssignments(draft.content, newestSystemd))
    for (let line = assignment.line; line <= assignment.lastLine; line++) owners.set(line, assignment);

  for (const line of draft.lines) {
    const bytes = draft.content.subarray(line.start, line.end);
    const head = draft.head(line);
    const owner = owners.get(line.number);
    if (!owner && /^[ \t]*(?:[#;]|$)/.test(head)) {
      // Before systemd 254 a comment that ends in a backslash swallows the next line.
      draft.blank(line, bytes.at(-1) === 0x5c && bytes.at(-2) !== 0x5c ? "#\\" : "");
      continue;
    }
    const equals = bytes.indexOf("=");
    const harmless =
      equals < 0
        ? owner !== undefined || startsWithProxyName(head)
        : looksLikeProxyName(head.slice(0, equals)) && (bytes.length < pamBuffer || assignsOnlyProxies(bytes));
    const foreign = owner !== undefined && !looksLikeProxyName(owner.name);
    if (harmless && !foreign) continue;
    draft.blank(line);
    if (!foreign || owner.line === line.number) draft.report(line.start, nameIn(head));
  }
}

export function cleanEtcHosts(draft: Draft): void {
  for (const line of draft.lines) {
    const entry = draft.head(line, 65536).split("#", 1)[0]!;
    const [address = "", ...names] = entry.trim().split(/[ \t]+/);
    if (line.end - line.start < 65536 && isIP(address) && names.every((name) => /^[\w.-]+$/.test(name))) continue;
    draft.blank(line);
    if (address) draft.report(line.start, "not an address line");
  }
}

/** Keeps certificates in PEM, and so no private key. */
export function cleanCertificate(draft: Draft): void {
  let inside = false;
  let reported = false;
  for (const line of draft.lines) {
    const text = draft.head(line, 65536).trim();
    const boundary = /^-----(BEGIN|END) CERTIFICATE-----$/.exec(text)?.[1];
    if (text.startsWith("-----")) inside = boundary === "BEGIN";
    if (line.end - line.start < 65536 && (boundary || (inside && /^[A-Za-z\d+/]*={0,2}$/.test(text)))) continue;
    draft.blank(line);
    if (text && !reported) draft.report(line.start, "what is not a PEM certificate");
    reported ||= text !== "";
  }
}
