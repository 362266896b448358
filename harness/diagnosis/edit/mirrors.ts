import { lineNumberAt, splitLines } from "../../formats/lines.js";
import { parseAddress } from "../../formats/registry-address.js";
import { readToml, startsWithPath } from "../../formats/toml.js";
import type { FileLine } from "../analysis/blame.js";
import type { SetupFile } from "../setup.js";
import { commentOut, editLine } from "./files.js";

const listsMirrors = ["hosts-toml", "containerd-config", "daemon-json", "registries-yaml", "registries-conf"];

const isAt = (address: string, mirror: string): boolean => parseAddress(address)?.host === mirror;

/** The lines that name the mirror, which is `HOST[:PORT]`, as a place to pull from. */
export function mirrorLines(files: readonly SetupFile[], mirror: string): Required<FileLine>[] {
  return files
    .filter(({ role }) => listsMirrors.includes(role))
    .flatMap((file) =>
      splitLines(file.content).flatMap(({ start, end, number }) => {
        const text = file.content.toString("utf8", start, end).replace(/(^|\s)#.*/, "");
        const addresses = text.match(/https?:\/\/[^\s"',\]]+|(?<=^\s*location\s*=\s*["'])[^"']+/g) ?? [];
        return addresses.some((address) => isAt(address, mirror)) ? [{ file, line: number }] : [];
      }),
    );
}

/** A [host] table of hosts.toml with the tables below it, or a [[registry.mirror]] table. */
function withoutTable(file: SetupFile, line: number): SetupFile | undefined {
  const { statements } = readToml(file);
  const at = statements.findLastIndex((one) => one.kind === "header" && one.line <= line);
  const header = statements[at];
  if (!header || (header.path[0] !== "host" && !header.path.includes("mirror"))) return undefined;
  const isOwn = (one: (typeof statements)[number]): boolean =>
    one.kind !== "header" || (one.path.length > header.path.length && startsWithPath(one.path, header.path));
  const rest = statements.slice(at + 1);
  const next = rest.findIndex((one) => !isOwn(one));
  const last = (next < 0 ? rest : rest.slice(0, next)).at(-1) ?? header;
  return commentOut(file, header.line, lineNumberAt(file.content, last.end - 1));
}

function withoutItem(file: SetupFile, line: number, mirror: string): SetupFile {
  const items = /["']?(https?:\/\/[^\s"',\]]+)["']?(\s*,[ \t]*)?/g;
  const edited = editLine(file, line, (text) =>
    /^\s*(-|server\b)/.test(text)
      ? `# ${text}`
      : text.replace(items, (item, url: string) => (isAt(url, mirror) ? "" : item)),
  );
  if (file.role !== "daemon-json") return edited;
  // JSON allows no comma after the last item.
  return { ...edited, content: Buffer.from(edited.content.toString("latin1").replace(/,(\s*\])/g, "$1"), "latin1") };
}

/** The file with nothing that sends pulls to the mirror. Lines keep their numbers. */
export function withoutMirror(file: SetupFile, mirror: string): SetupFile {
  const hasTables = file.role === "hosts-toml" || file.role === "registries-conf";
  return mirrorLines([file], mirror).reduceRight(
    (edited, { line }) => (hasTables && withoutTable(edited, line)) || withoutItem(edited, line, mirror),
    file,
  );
}
