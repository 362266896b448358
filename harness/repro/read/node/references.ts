import { posix } from "node:path";
import type { FileRole, NodeFile } from "../../customer.js";
import { skim } from "../text.js";
import { plainQuotes, unquote } from "../../../formats/text.js";

/** A file that another names. The path can hold wildcards. */
export interface Reference {
  pattern: string;
  role: FileRole;
  /** The file that names it, unless it is fine for it to be missing. */
  neededBy?: string;
}

function unitReferences({ path, content }: NodeFile): Reference[] {
  const lines = skim(content).filter((line) => !/^[#;]/.test(line));
  const joined = lines.map((line) => (line.endsWith("\\") ? `${line.slice(0, -1)} ` : `${line}\n`)).join("");
  return plainQuotes(joined)
    .split("\n")
    .flatMap((line): Reference[] => {
      const named = /^EnvironmentFile\s*=\s*(.*)/.exec(line)?.[1];
      if (named) {
        const pattern = unquote(named.replace(/^-/, ""))
          .replace(/%[Np]/g, "containerd")
          .replaceAll("%n", "containerd.service")
          .replaceAll("%E", "/etc");
        return [{ pattern, role: "environment-file", neededBy: path }];
      }
      const config = /^ExecStart\s*=/.test(line) && /\s["']?(?:--?config|-c)["']?[=\s]+["']?([^\s"']+)/.exec(line)?.[1];
      return config ? [{ pattern: config, role: "containerd-config", neededBy: path }] : [];
    });
}

/** The strings of each `key = …`. It takes no TOML parser, since a file that is broken must be followed too. */
function tomlStrings(lines: string[], key: RegExp): string[] {
  const strings: string[] = [];
  let inArray = false;
  for (const line of lines) {
    const start: RegExpExecArray | null = inArray ? null : key.exec(line);
    if (!start && !inArray) continue;
    for (const [token] of line.slice(start?.[0].length).matchAll(/"[^"]*"|'[^']*'|#.*|[[\]]/g)) {
      if (token === "[" || token === "]") inArray = token === "[";
      else if (!token.startsWith("#")) strings.push(token.slice(1, -1));
    }
  }
  return strings.filter(Boolean);
}

function tomlReferences({ path, content }: NodeFile): Reference[] {
  const lines = skim(content).map(plainQuotes);
  const beside = (name: string): string => posix.resolve(posix.dirname(path), name);
  const hostFolders = tomlStrings(lines, /^(?:[\w."'-]+\.)?"?config_path"?\s*=/).flatMap((list) => list.split(":"));
  return [
    ...tomlStrings(lines, /^"?imports"?\s*=/).map((name): Reference => ({
      pattern: beside(name),
      role: "containerd-config",
      neededBy: path,
    })),
    ...hostFolders.flatMap((folder): Reference[] => [
      { pattern: `${folder}/*/hosts.toml`, role: "hosts-toml" },
      { pattern: `${folder}/*/*.crt`, role: "certificate" },
    ]),
    ...tomlStrings(lines, /^"?ca(?:_file)?"?\s*=/).map((name): Reference => ({
      pattern: beside(name),
      role: "certificate",
      neededBy: path,
    })),
  ];
}

function referencesByRole(file: NodeFile): Reference[] {
  if (file.role === "unit" || file.role === "drop-in") return unitReferences(file);
  return file.role === "containerd-config" || file.role === "hosts-toml" ? tomlReferences(file) : [];
}

export function referencesOf(file: NodeFile): Reference[] {
  return referencesByRole(file)
    .filter(({ pattern }) => pattern.startsWith("/") && pattern.length < 1024)
    .map((reference) => ({ ...reference, pattern: posix.normalize(reference.pattern) }));
}
