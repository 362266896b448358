// The allow-list of what may be quoted from a node's files: what entered the lab, less its secrets.
import { byteOrderMark, stripped } from "../../formats/bytes.js";
import { splitLines } from "../../formats/lines.js";
import { mask, replacePlaces, type SecretPlace } from "../../formats/secrets/place.js";
import { placesInKeptLines } from "../../formats/secrets/places.js";
import { asUtf8 } from "../../formats/text.js";
import type { NodeFile, RuntimeService } from "../customer.js";
import { fromMoved } from "../sanitize/destinations.js";
import { cleaned } from "../sanitize/draft.js";
import { sanitize } from "../sanitize/index.js";
import { cleanEnvironmentFile } from "../sanitize/plain-files.js";
import { copyInLab } from "../sanitize/settings.js";
import { longestText, fileTextOf } from "./lines.js";

// No line contains a NUL or a line feed, so these two can mark a line's bytes.
const secretMark = "\0";
const leftOutMark = "\n";
/** An ExecStart= with no argument holds nothing of the customer's, so it may be shown. */
const bareCommand = /^ExecStart=(\/usr\/bin\/[a-z]{1,16})?$/;
/** It holds only the paths of CAs, which enter the lab by a drop-in of ours. */
const trustLine = /^(Environment=|export )?("?SSL_CERT_(FILE|DIR)=["']?\/[\w./:@+-]*["']?( +|$)){1,2}$/;

/** Gives each line as a string of bytes, without its line end. */
function lineTexts(content: Buffer, lines = splitLines(content)): string[] {
  return lines.map(({ start, end }) => content.toString("latin1", start, Math.min(end, start + longestText)));
}

/** What is left of a line when a fix has indented it or commented it out. */
function coreOf(line: string): string {
  const text = stripped(line.replace(byteOrderMark, ""));
  return text.endsWith("\\") ? stripped(text.slice(0, -1)) : text;
}

/** `NAME=***` with the quotes that it had, or `"key": ***`. */
function nameOnly(text: string): string {
  const key = /^(?:"[a-z][a-zA-Z-]{0,63}" {0,8}: {0,8}|(?:username|password): )/.exec(text)?.[0];
  if (key) return key + mask + (text.endsWith(",") ? "," : "");
  const lead =
    /^(?:[#;] ?|(?:export )?["']?[A-Za-z_][\w-]{0,63} {0,32}= {0,32}["']?(?=[^\s"'=]))/.exec(text)?.[0] ?? "";
  // The comma may part it from what a fix has added to an inline table.
  return lead + mask + (/["']/.exec(lead)?.[0] ?? "") + (text.endsWith(",") ? "," : "");
}

/** `kept` has the length of `written`, with a space for each byte that was left out and a mark for each of a secret. */
function withGapsMasked(written: string, kept: string): string {
  if (kept === written) return written;
  return kept
    .replace(/[^\0]/g, (byte, at: number) => (byte === written[at] ? byte : leftOutMark))
    .replace(/\n+(?: +\n+)*/g, (gap, at: number) => nameOnly(written.slice(at, at + gap.length)))
    .replace(/\0+/g, mask);
}

/** What the lab got of a file. A script never enters it, so of one only the proxy settings count. */
function keptOf({ path, role, content }: NodeFile, inLab: readonly NodeFile[]): Buffer | undefined {
  if (role === "profile" || role === "daemon-script") return cleaned(path, content, cleanEnvironmentFile);
  return copyInLab({ path, content }, inLab)?.content;
}

export class ShownLines {
  /** The secrets on the lines that were kept. */
  readonly places: SecretPlace[] = [];
  /** By a line's text, so that it is known wherever a fix moves it. Both are bytes. */
  private readonly shown = new Map<string, string>([["", ""]]);

  add(files: readonly NodeFile[], runtime?: RuntimeService): void {
    const inLab = sanitize(files, runtime).files;
    for (const file of files) {
      const kept = file.role !== "certificate" && keptOf(file, inLab);
      if (kept) this.addFile(asUtf8(file.content), asUtf8(kept));
    }
  }

  /** All that may be shown. */
  text(): string {
    return Buffer.from([...this.shown.values()].join("\n"), "latin1").toString();
  }

  /** A line with `***` for each part that may not be shown. */
  of(line: Buffer): Buffer {
    const shown = line.toString("latin1", 0, longestText).replace(/[^\r\n]+/g, (written) => {
      const core = coreOf(written);
      if (bareCommand.test(core) || trustLine.test(core)) return written;
      // A fix may have commented out a line that can be shown.
      const [commentMark = ""] = /^#[ \t]*/.exec(core) ?? [];
      const known = this.shown.get(core.slice(commentMark.length));
      return written.replace(core, () => (known === undefined ? nameOnly(core) : commentMark + known));
    });
    return Buffer.from(shown, "latin1");
  }

  private addFile(content: Buffer, kept: Buffer): void {
    const keptLines = lineTexts(this.withSecretsMarked(kept), splitLines(kept));
    lineTexts(content).forEach((written, index) => {
      const keptLine = fromMoved(keptLines[index] ?? "");
      const core = coreOf(written);
      if (keptLine.length !== written.length || this.shown.get(core)?.includes(mask)) return;
      this.shown.set(core, coreOf(withGapsMasked(written, keptLine)));
    });
  }

  private withSecretsMarked(kept: Buffer): Buffer {
    if (kept.length > longestText) return kept;
    const { text, encoding } = fileTextOf(kept);
    const places = placesInKeptLines(text);
    for (const place of places) this.places.push(place);
    const marked = replacePlaces(text, places, ({ secret }) => secretMark.repeat(Buffer.byteLength(secret, encoding)));
    return Buffer.from(marked, encoding);
  }
}
