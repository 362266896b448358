import { asUtf8, utf16Encoding } from "../../formats/text.js";
import { logText } from "../../evidence/log-text.js";
import { changesBetween, type FileChange } from "./changes.js";
import type { FixStep } from "./step.js";
import type { SetupFile } from "../setup.js";
import { describeEdit, withText } from "./edit-words.js";
import { editsBetween, endOf, growthOf, hunksOf, type Edit } from "./hunks.js";
import { linesOf, longLine } from "../quoting/lines.js";
import type { Secrets } from "../quoting/secrets.js";

/** What `patch -p1` can do, and in words what it cannot. */
export interface Patch {
  diff: Buffer;
  instructions: string[];
}

/** As git and GNU patch spell a name: in C's quotes, if it is not plain. */
function nameOf(prefix: string, path: string): string {
  const name = prefix + path.slice(1);
  if (/^[\w@%+:,./=-]+$/.test(name)) return name;
  const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  const bytes = Buffer.from(name).toString("latin1");
  return `"${bytes.replace(/[^ -~]|["\\]/g, octal)}"`;
}

function sectionOf(from: string | undefined, to: string | undefined, hunks: Buffer[]): Buffer {
  const isMove = from !== undefined && to !== undefined && from !== to;
  if (hunks.length === 0 && from === to) return Buffer.alloc(0);
  const header = [
    `diff --git ${nameOf("a/", from ?? to ?? "")} ${nameOf("b/", to ?? from ?? "")}`,
    ...(isMove ? [`rename from ${nameOf("", from)}`, `rename to ${nameOf("", to)}`] : []),
    ...(from ? [] : ["new file mode 100644"]),
    ...(to ? [] : ["deleted file mode 100644"]),
    ...(hunks.length > 0
      ? [`--- ${from ? nameOf("a/", from) : "/dev/null"}`, `+++ ${to ? nameOf("b/", to) : "/dev/null"}`]
      : []),
  ];
  return Buffer.concat([Buffer.from(`${header.join("\n")}\n`), ...hunks]);
}

function byHand(...instructions: string[]): Patch {
  return { diff: Buffer.alloc(0), instructions };
}

function patchFile({ before, after, copyOf }: FileChange, secrets: Secrets): Patch {
  const path = (after ?? before)?.path ?? "";
  const mayShow = (line: Buffer): boolean => line.length <= longLine && !line.includes(0) && !secrets.areIn(line);
  const fits = ({ removed, added }: Edit): boolean => [...removed, ...added].every(mayShow);
  const isRewritten = after !== undefined && !before?.content.equals(after.content);
  if (after?.role === "certificate" && isRewritten) {
    if (copyOf) return byHand(`Copy ${copyOf} to ${path}.`);
    return byHand(`Save the certificate of the CA that signed the server's certificate, in PEM form, as ${path}.`);
  }

  const [old = [], fixed = []] = [before, after].map((file) => (file ? linesOf(asUtf8(file.content)) : []));
  if (before && after && isRewritten && utf16Encoding(before.content)) {
    const move = before.path === path ? [] : [`Rename ${before.path} to ${path}.`];
    const save = utf16Encoding(after.content)
      ? []
      : [`Save ${path} as UTF-8 without a byte order mark. It is UTF-16 now.`];
    return byHand(...move, ...save, ...editsBetween(old, fixed).map((e) => describeEdit(path, e, 0, secrets)));
  }

  const edits = editsBetween(old, fixed);
  if (!after && (old.length === 0 || !edits.every(fits) || (before && utf16Encoding(before.content)))) {
    return byHand(`Delete ${path}.`);
  }
  if (!before && !edits.every(fits)) {
    return byHand(withText(`Create ${path} with this text`, { removed: [], added: fixed }, secrets));
  }
  const patched = edits.filter(fits);
  const instructions = edits
    .filter((edit) => !patched.includes(edit))
    .map((edit) => describeEdit(path, edit, growthOf(patched.filter((other) => endOf(other) <= edit.at)), secrets));
  // From the bottom up, so that following one instruction moves no line that another names.
  return {
    diff: sectionOf(before?.path, after?.path, hunksOf(old, patched, mayShow)),
    instructions: instructions.reverse(),
  };
}

/** No line that holds a secret or was left out of the lab is in the diff, not even as context. */
export function patchBetween(
  before: SetupFile[],
  after: SetupFile[],
  secrets: Secrets,
): { diff: Buffer; steps: FixStep[] } {
  const patches = changesBetween({ files: before }, { files: after }).map((change) => ({
    ...patchFile(change, secrets),
    path: (change.after ?? change.before)!.path,
  }));
  const diff = Buffer.concat(patches.map(({ diff }) => diff));
  const apply: FixStep = { do: "apply-diff", words: "Apply fix.diff.", commands: ["patch -d / -p1 < fix.diff"] };
  const edits = patches.flatMap(({ path, instructions }) =>
    instructions.map((words): FixStep => ({ do: "edit", path, asks: [], words, commands: [] })),
  );
  return { diff, steps: [...(diff.length > 0 ? [apply] : []), ...edits] };
}

/** fix.diff. patch refuses a file of nothing but comments, and accepts an empty one. */
export function diffFile(diff: Buffer, comments: readonly string[]): Buffer {
  if (diff.length === 0) return diff;
  const text = ["Apply in the node's root folder: patch -p1 < fix.diff", ...comments].join("\n");
  const lines = logText(text).split("\n");
  return Buffer.concat([Buffer.from(lines.map((line) => `# ${line}\n`).join("")), diff]);
}
