// Splits a terminal's text or a mail into the files that it shows.
import { posix } from "node:path";
import { isFence, pagerStatus } from "../../../formats/terminal.js";
import { follow, type ShownFile } from "./commands.js";
import { headingPath, isProse, isStatement, pathInProse, titlePath } from "./line-kinds.js";
import { hasOpenQuote, runsOn, withRaw, type PastedLine } from "./lines.js";
import { folderIn, gluedPromptAt, isPromptHead, typedAt, type Typed } from "./prompt.js";

export interface PasteSection extends Partial<ShownFile> {
  /** What says that a file follows. The output of a command that shows no file is a section too. */
  openedBy: "heading" | "command" | "other-command" | "prose" | "nothing";
  /** The line that opens it. Whatever was done to that line was done by the paste. */
  heading: PastedLine;
  lines: PastedLine[];
  /** It stands between a command and the next prompt, so even a stray word in it is the file's. */
  betweenPrompts?: boolean;
}

/** A kubeconfig is YAML too. */
const yamlPath = /\.ya?ml$|\/kubernetes\/[\w-]+\.conf$|kubeconfig$/;

function hasText({ lines }: PasteSection): boolean {
  return lines.some(({ text }) => text !== "");
}

class Splitter {
  readonly sections: PasteSection[] = [];
  private open?: PasteSection;
  private fenced = false;
  private prompt?: string;
  private folder = "";

  constructor(private readonly all: readonly PastedLine[]) {
    for (const [index, line] of all.entries()) this.take(line, index);
  }

  private start(heading: PastedLine, openedBy: PasteSection["openedBy"], shown?: Partial<ShownFile>): PasteSection {
    this.open = { ...shown, openedBy, heading, lines: [] };
    this.sections.push(this.open);
    return this.open;
  }

  private take(line: PastedLine, index: number): void {
    const text = line.text.trimStart();
    if (this.open?.until) {
      // `tee` prints the text again.
      if (text === this.open.until) this.start(line, "other-command");
      else this.open.lines.push(line);
      return;
    }
    const previous = this.all[index - 1]?.text ?? "";
    if (text.startsWith("[sudo] ") || isPromptHead(text, this.all[index + 1]?.text ?? "")) return;
    const typed = typedAt(text, this.prompt);
    if (typed) return this.command(line, typed, isPromptHead(previous, text) ? previous : "");

    const gluedAt =
      !this.open?.marksLineEnds && line.raw.length < 2 ** 20 && gluedPromptAt(line.raw.trimEnd(), this.prompt);
    if (gluedAt) {
      this.content(withRaw(line, line.raw.slice(0, gluedAt)), previous);
      const rest = withRaw(line, line.raw.slice(gluedAt));
      return this.command(rest, typedAt(rest.text, this.prompt) ?? { prompt: this.prompt ?? "", command: "" }, "");
    }
    const pager = pagerStatus(text);
    if (pager === "more" && this.open) this.open.flaw ??= "the pager had not come to its end";
    if (isFence(text)) this.fenced = !this.fenced;
    if (!pager && !isFence(text)) this.content(line, previous);
    // The fence that opens a block stands between a file's name and its text.
    else if (pager || !this.fenced || (this.open && hasText(this.open))) this.open = undefined;
  }

  private command(line: PastedLine, { prompt, command }: Typed, promptHead: string): void {
    if (this.open?.openedBy === "command" || this.open?.openedBy === "heading") this.open.betweenPrompts = true;
    const inPrompt = folderIn(`${promptHead} ${prompt}`);
    // Some prompts show only the folder's last name, and fish shortens the others to a letter.
    const shownFolder = inPrompt?.replace(/^(\/\.?\w(?=\/))+\//, "");
    if (shownFolder && (shownFolder.startsWith("/") || posix.basename(this.folder) !== posix.basename(shownFolder)))
      this.folder = shownFolder;
    const { shown, folder } = follow(command, this.folder);
    [this.prompt, this.folder] = [prompt, folder];
    this.start(line, shown ? "command" : "other-command", shown);
  }

  private content(line: PastedLine, previous: string): void {
    const text = line.text.trimStart();
    if (this.open && hasText(this.open) && text !== "" && line.quoteDepth !== this.open.lines[0]!.quoteDepth)
      this.open = undefined;
    const { open } = this;
    const isUnderway = open !== undefined && hasText(open);
    const isShownByTerminal = open?.openedBy === "heading" || open?.openedBy === "command";

    const isComment = text.startsWith("#") && (isShownByTerminal || (isUnderway && previous !== ""));
    const title = isComment || headingPath(text) ? undefined : titlePath(text);
    const named = headingPath(text) ?? title;
    // A file's own first line is often a comment with its path.
    const isSystemctls = /\bsystemctl\b/.test(open?.heading.text ?? "");
    const isOwnComment =
      text.startsWith("#") && isShownByTerminal && !isSystemctls && (open.lines.length === 0 || open.path === named);
    if (named && !isOwnComment) {
      this.start(line, title ? "prose" : "heading", { path: posix.normalize(named), partial: open?.partial });
    } else if (this.fenced || !isProse(line.text) || (isShownByTerminal && yamlPath.test(open.path ?? ""))) {
      if (open && (isUnderway || text !== "" || isShownByTerminal)) open.lines.push(line);
      else if (text !== "") this.start(line, "nothing").lines.push(line);
    } else if (isUnderway && previous !== "" && !text.endsWith(":")) {
      // Prose between two settings belongs to the file. `trimmed` drops it if no setting follows.
      open.lines.push(line);
    } else if (isUnderway || !open || open.openedBy === "prose" || previous === "" || text.endsWith(":")) {
      const isSameParagraph = open?.openedBy === "prose" && !isUnderway && previous !== "";
      this.start(line, "prose", { path: pathInProse(text) ?? (isSameParagraph ? open.path : undefined) });
    } else if (/No such file|Permission denied|No files found/.test(text)) this.open = undefined;
  }
}

/** Whether a line can be the first or the last of a file, even of one with a mistake in it. */
function belongsInFile(line: string, previous: string): boolean {
  const text = line.replace(/^\s*\d+(\t|\s*│ ?|:| )(?=\D)/, "");
  if (text === "" || isProse(text)) return false;
  if (isStatement(text) || /^[^\s:]*[=\]]|^\s*[[(<]?(\.{3}|…|snip|truncated)/i.test(text)) return true;
  const isUnfinished = hasOpenQuote(previous) || /[,\\=]$/.test(previous) || previous.length >= 70;
  return previous !== "" && (/^\s*[\w.-]*[,.]\S+$/.test(text) || (isUnfinished && runsOn(previous, text)));
}

/** Without what stands around the file: greetings, signatures, and the frames of editors and other tools. */
function trimmed(section: PasteSection): PasteSection {
  const { lines } = section;
  const isYaml = yamlPath.test(section.path ?? "");
  const isOwn = (text: string): boolean => Boolean(section.betweenPrompts) && text !== "" && (isYaml || !isProse(text));
  const belongs = lines.map(({ text }, index) => isOwn(text) || belongsInFile(text, lines[index - 1]?.text ?? ""));
  if (section.until || !belongs.includes(true)) return section;
  const first = belongs.indexOf(true);
  const startsWithBlanks = lines.slice(0, first).every(({ text }) => text === "");
  return { ...section, lines: lines.slice(startsWithBlanks ? 0 : first, belongs.lastIndexOf(true) + 1) };
}

/** An empty file counts only under a heading, where it can mask another. */
export function sectionsOf(lines: readonly PastedLine[]): PasteSection[] {
  const { sections } = new Splitter(lines);
  return sections.map(trimmed).filter((section) => hasText(section) || headingPath(section.heading.text.trim()));
}
