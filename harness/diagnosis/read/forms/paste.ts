// A terminal's text or a mail, with files of the node in it.
import { posix } from "node:path";
import { isFence, pagerStatus, withoutLineNumbers } from "../../../formats/terminal.js";
import { curlyQuotes, oddSpaces } from "../../../formats/text.js";
import type { Intake } from "../intake.js";
import { pastLimit } from "../limits.js";
import { clusterFile } from "../node/cluster.js";
import { mentionsPull } from "../node/summary.js";
import { damageIn, sectionText } from "../paste/file-text.js";
import { headingPath } from "../paste/line-kinds.js";
import { pastedLines, unfolded, type PastedLine } from "../paste/lines.js";
import { plainPrompt, type Typed } from "../paste/prompt.js";
import { sectionsOf, type PasteSection } from "../paste/sections.js";
import { Root } from "../tree/root.js";
import { heldTree } from "../tree/tree.js";
import { inputFile, type InputFile } from "./form.js";
import { looseFile, runtimesKindOf } from "./loose.js";

interface Paste {
  sections: PasteSection[];
  /** It shows a file at its place on the node. */
  namesNodeFile: boolean;
  /** The input with those files blanked, since Juju's output can stand beside them. */
  rest: InputFile;
}

const mostLines = 200_000;
const mostFiles = 200;

/** A copy in a home folder or in /tmp says nothing of where the file belongs. */
function isOnNode({ path = "" }: PasteSection): boolean {
  return path.startsWith("/") && !/^\/(tmp|home|root)\/[^.]|\/$|\/(bundle|install-config|model)[^/]*$/.test(path);
}

/** Whether the input is more than a file of the node, whose every byte counts. */
function isPaste(file: InputFile, lines: PastedLine[], sections: PasteSection[]): boolean {
  const { path } = file;
  const written = lines.filter(({ text }) => text !== "");
  const isTyped = (typed?: Typed): boolean => Boolean(typed && (typed.command || typed.prompt.includes("@")));
  if (written.some(({ text }) => isTyped(plainPrompt(text.trim())) || pagerStatus(text) === "end")) return true;
  if (sections.some(({ until }) => until)) return true;
  const headings = sections.filter(({ heading }) => headingPath(heading.text.trim()));
  if (headings.length > 1 || headings.some((one) => posix.basename(one.path!) !== posix.basename(path))) return true;
  if (/\.(conf|service|toml|env|sh|crt|pem)$|\/(environment|hosts|profile|\.?(bash\.)?bashrc|\.\w*profile)$/.test(path))
    return false;
  const kept = sections.flatMap((section) => section.lines).filter(({ text }) => text !== "");
  const dropsLines = kept.length + headings.length < written.length;
  const texts = written.map(({ text }) => text);
  return (
    sections.some((section) => section.openedBy !== "nothing" && !headings.includes(section)) ||
    written.some(({ text, quoteDepth }) => quoteDepth > 0 || isFence(text) || plainPrompt(text)) ||
    (dropsLines && looseFile.recognises(file)) ||
    withoutLineNumbers(texts)[0] !== texts[0]
  );
}

export function asPaste(file: InputFile): Paste | undefined {
  const lines = pastedLines(file.content, mostLines + 1);
  // Of a script, only the files that it writes out in full count.
  const isScript = lines[0]!.text.startsWith("#!");
  const sections = sectionsOf(unfolded(lines)).filter(({ until }) => until || !isScript);
  if (sections.length === 0 || !isPaste(file, lines, sections)) return undefined;
  const onNode = sections.filter(isOnNode);
  if (onNode.length > mostFiles) throw pastLimit(file.label, `it has over ${mostFiles} files`);
  if (lines.length > mostLines) {
    if (onNode.length === 0) return undefined;
    throw pastLimit(file.label, `the paste has over ${mostLines} lines`);
  }
  const rest = lines.map(({ raw }) => raw);
  for (const { heading, lines } of onNode) rest.fill("", heading.number - 1, (lines.at(-1) ?? heading).number);
  return {
    sections,
    namesNodeFile: onNode.length > 0,
    rest: inputFile(file.label, file.path, Buffer.from(rest.join("\n"))),
  };
}

/** A section whose place is unknown, as if it had been sent by itself. Its heading or the paste's own name may name it. */
function asLooseFile(section: PasteSection, paste: InputFile, source: string, content: Buffer): InputFile {
  const named = (path: string): InputFile => inputFile(source, posix.join("/", path), content);
  if (section.path) return named(section.path.replace(/(?<=\.d\/)$/, "pasted.conf"));
  const kind = runtimesKindOf(named("pasted"));
  const names = [...(section.heading.text.match(/[\w.-]*\w/g) ?? []), posix.basename(paste.path)];
  return named(names.find((name) => kind?.name?.test(name)) ?? "pasted");
}

function readSection(section: PasteSection, paste: InputFile, intake: Intake): void {
  const { label } = paste;
  const source = `${label}:${section.heading.number}`;
  const content = Buffer.from(sectionText(section));
  const loose = asLooseFile(section, paste, source, content);
  const has = (sign: RegExp): boolean => loose.lines.some((line) => sign.test(line));
  const isRecognised = section.openedBy !== "other-command" && looseFile.recognises(loose);
  const isExcerpt = /^(prose|nothing)$/.test(section.openedBy) && has(/^Environment(File)?=/) && !has(/^\[/);
  const damage = isExcerpt ? { line: section.heading.number, what: "it shows only some lines" } : damageIn(section);
  // A grep through some other file is no reason to refuse the rest.
  const isAside = section.partial && !section.path?.includes(".service");

  if (!isOnNode(section) && clusterFile.recognises(loose)) {
    clusterFile.read(loose, intake);
  } else if (!isOnNode(section) && (!isRecognised || (isExcerpt && !section.path))) {
    if (mentionsPull(content)) intake.unusable.push(`${source} (text that is not a complete file from the node)`);
  } else if (damage && isRecognised && !isAside) {
    intake.problem(
      `${label}:${damage.line}`,
      `${damage.what}, so the paste may differ from ${section.path ?? "the file"}. Ask for the file itself, or for the archive of \`pullrig collect\`.`,
    );
  } else if (damage) {
    intake.unusable.push(`${source} (${damage.what}: ask for the file itself)`);
  } else {
    // Each pasted file gets a root of its own, so that two different texts for one path are noticed.
    const files = new Map([[section.path ?? "", { content, source }]]);
    if (isOnNode(section)) intake.roots.push(new Root(heldTree(label, files), "", intake.limits));
    else looseFile.read(loose, intake);
    if (curlyQuotes.test(content.toString()) || oddSpaces.test(content.toString())) {
      intake.note(
        "assumptions",
        `The curly quotes or non-breaking spaces below ${source} are assumed to be in ${section.path ?? "the file"}, though a mail program may have made them.`,
      );
    }
  }
}

/** `restIsRead`: another form has read what is no file of the node. */
export function readPaste({ sections, rest }: Paste, restIsRead: boolean, intake: Intake): void {
  for (const section of restIsRead ? sections.filter(isOnNode) : sections) readSection(section, rest, intake);
  const stale = rest.lines.findIndex((line) => /^# Warning: \S+ changed on disk/.test(line));
  if (stale >= 0) {
    intake.note(
      "assumptions",
      `${rest.label}:${stale + 1} says that systemd has not reloaded these files. They are tried as if it had.`,
    );
  }
}
