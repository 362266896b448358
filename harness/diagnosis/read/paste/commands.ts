// What a typed command shows of a file. No command is ever run.
import { posix } from "node:path";
import { localDropInFolder } from "../../../formats/systemd/load-order.js";
import { unquote } from "../../../formats/text.js";

export interface ShownFile {
  /** Relative if the shell's folder is unknown. If it ends in a slash, only the folder is known. */
  path: string;
  /** The word that ends a here-document. */
  until?: string;
  /** The shell filled in the `$NAME`s of the here-document. */
  expanded?: boolean;
  /** As by `cat -A`. */
  marksLineEnds?: boolean;
  /** The command picks out some lines. */
  partial?: boolean;
  /** Why else what follows is not one whole file. */
  flaw?: string;
}

const viewer = /^(?:\S*\/)?(?:cat|less|more|bat|batcat|nl|view|vim?|nano|head|tail|e?grep|Get-Content)$/;
/** Filters that lose no setting. */
const harmlessFilter = /^(?:sudo )?(?:cat|less|more|nl|tee)\b|^e?grep (?:-\w+ )*-E?vE? (?:-E )?["']?\^[^a-z]*$/;

const severalFiles = "the command shows several files with nothing between them";

function resolved(folder: string, path: string): string {
  const joined = /^[/~]/.test(path) ? posix.normalize(path) : posix.join(folder, path);
  // The home folder shows that the runtime is rootless, whoever its user is.
  return joined.replace(/^~(?=\/\.config\/(docker|systemd|containers\/systemd)\/)/, "/home/USER");
}

function hereDocument(command: string): ShownFile | undefined {
  const [, quote, until] = /<<-?\s*(["'\\]?)(\w+)/.exec(command) ?? [];
  const [, how = "", path] = /(\btee(?: +-\S+)* +|>>? *)["']?(?!\/dev\/null)([\w/.~][^\s"'<>|]*)/.exec(command) ?? [];
  if (!until || !path) return undefined;
  const flaw = />>|-a\b|--append/.test(how) ? "the command only adds to the file" : undefined;
  return { path, until, expanded: !quote, flaw };
}

function viewed(command: string): ShownFile | undefined {
  const [first = "", ...filters] = command.split(/ *\| *(?=[a-z])/);
  const words = first.split(/ +/).map((word) => word.replace(/^["']|["']$/g, ""));
  const unit = /\bsystemctl (?:--\S+ )*(?:cat|edit) (?:--\S+ )*([\w@.-]+)/.exec(first)?.[1];
  const at = words.findIndex((word) => viewer.test(word));
  const isGrep = /grep$/.test(words[at] ?? "");
  const paths = words.slice(at + 1).filter((word) => !/^[-+\d<]*$|^-|^\d?>/.test(word));
  if (isGrep) paths.shift();
  if (!unit && (at < 0 || paths.length === 0)) return undefined;

  const path = unit ? `${localDropInFolder(unit.replace(/(\.service)?$/, ".service"))}/override.conf` : paths[0]!;
  const picksLines = isGrep
    ? !harmlessFilter.test(words.slice(at, -1).join(" "))
    : /^(head|tail)$/.test(words[at] ?? "") && !first.includes("+1");
  if (picksLines || !filters.every((filter) => harmlessFilter.test(filter))) return { path, partial: true };
  // Drop-ins of one folder mean the same when they are joined.
  if (/\.service\.d\/\*(\.conf)?$/.test(path) && paths.length === 1) return { path: path.replace(/\*.*/, "") };
  const isSeveral = !unit && (paths.length > 1 || path.includes("*"));
  return { path, marksLineEnds: /\bcat -\w*[AEe]/.test(first), flaw: isSeveral ? severalFiles : undefined };
}

/** Follows a command line from a folder: to the file that it shows, and the folder that it leaves the shell in. */
export function follow(commandLine: string, folder: string): { shown?: ShownFile; folder: string } {
  const shown: ShownFile[] = [];
  for (const command of commandLine.split(/ ?(?:&&|;) ?/)) {
    const [isCd, target = "~"] = /^cd(?: +(\S+))?$/.exec(command.trim()) ?? [];
    const file = hereDocument(command) ?? viewed(command.trim());
    if (isCd) folder = target === "-" ? "" : resolved(folder, unquote(target));
    else if (file) shown.push({ ...file, path: resolved(folder, file.path) });
  }
  if (shown.length > 1) shown[0]!.flaw = severalFiles;
  return { shown: shown[0], folder };
}
