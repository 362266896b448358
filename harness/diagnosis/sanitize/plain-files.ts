import { readAssignments } from "../../formats/environment-file.js";
import { readEtcHosts } from "../../formats/etc-hosts.js";
import { newestSystemd } from "../../formats/systemd/unit-environment.js";
import type { FileDraft } from "./draft.js";
import type { FileFormat } from "./placement.js";
import { assignsOnlyProxies, looksLikeProxyName, startsWithProxyName } from "./proxy-names.js";
import { isSafeEnvironmentFile } from "./verify.js";

/** PAM reads a line in pieces of about this size, and some versions take each piece for a line. */
const pamBuffer = 1000;

/**
 * systemd's versions and PAM disagree on where a value ends. So a line with a `=` is kept only if it is harmless as the
 * start of an assignment, even inside quotes.
 */
export function cleanEnvironmentFile(draft: FileDraft): void {
  const owners = new Map<number, { name: string }>();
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
    if (!harmless || foreign) draft.blank(line);
  }
}

function cleanEtcHosts(draft: FileDraft): void {
  for (const { line, address } of readEtcHosts(draft.content)) if (!address) draft.blank(line);
}

/** Keeps certificates in PEM, and so no private key. */
function cleanCertificate(draft: FileDraft): void {
  let inside = false;
  for (const line of draft.lines) {
    const text = draft.head(line, 65536).trim();
    const boundary = /^-----(BEGIN|END) CERTIFICATE-----$/.exec(text)?.[1];
    if (text.startsWith("-----")) inside = boundary === "BEGIN";
    if (line.end - line.start < 65536 && (boundary || (inside && /^[A-Za-z\d+/]*={0,2}$/.test(text)))) continue;
    draft.blank(line);
  }
}

export const environmentFormat: FileFormat = { clean: cleanEnvironmentFile, isSafe: isSafeEnvironmentFile };
export const etcHostsFormat: FileFormat = { clean: cleanEtcHosts };
export const certificateFormat: FileFormat = { clean: cleanCertificate };
