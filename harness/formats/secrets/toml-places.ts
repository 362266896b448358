// Registry logins and headers in config.toml and hosts.toml. Each place lies inside its quotes, so the file parses as before.
import { unlessRefused } from "../../support/errors.js";
import type { FileOnNode } from "../node-file.js";
import { readToml, scalarsOf, tomlPairs } from "../toml.js";
import type { SecretPlace } from "./place.js";

const registryTable = /^[ \t\ufeff]*(?:\[[ \t]*)?(?:plugins|host|header)[ \t]*[.\]=]/m;
const authScheme = /^(?:Basic|Bearer) +/;

function kindAt(path: readonly string[]): SecretPlace["kind"] | undefined {
  const key = path.at(-1) ?? "";
  if (["password", "auth", "identitytoken"].includes(key)) return "password";
  return key === "username" || path.slice(-3, -1).some((table) => /^headers?$/.test(table)) ? "value" : undefined;
}

function placesIn(file: FileOnNode, text: string): SecretPlace[] {
  const values = tomlPairs(file).flatMap(({ path, value }) => {
    const kind = kindAt(path);
    if (!kind) return [];
    return scalarsOf(value).flatMap(({ start, end, kind: type }): SecretPlace[] => {
      const written = text.slice(start, end);
      if (type !== "string") return /\d/.test(written) ? [{ start, secret: written, kind, isNumber: true }] : [];
      const quotes = /^("""|''')/.test(written) ? 3 : 1;
      const secret = written.slice(quotes, -quotes).replace(authScheme, "");
      return [{ start: end - quotes - secret.length, secret, kind }];
    });
  });
  const malformed = readToml(file).statements.flatMap((statement): SecretPlace[] => {
    const kind = statement.kind === "malformed" && !statement.header && kindAt(statement.path);
    const written = text.slice(statement.start, statement.end);
    // A sentence that introduces a file's text names its path, which may have a colon.
    if (!kind || /^\w+ \//.test(written)) return [];
    const secret = written.replace(/^[^=:]*[=:]\s*/, "");
    return [{ start: statement.end - secret.length, secret, kind }];
  });
  return [...values, ...malformed];
}

export function tomlPlaces(text: string): SecretPlace[] {
  if (!registryTable.test(text) || !/header|auth/.test(text)) return [];
  // With one byte for each character, the reader's offsets are the text's.
  const content = Buffer.from(text.replace("\ufeff", " ").replace(/[^\0-~]/g, "x"));
  // Nothing is known to be harmless in a file that cannot be read.
  return unlessRefused(() => placesIn({ path: "", content }, text)) ?? [{ start: 0, secret: text, kind: "command" }];
}
