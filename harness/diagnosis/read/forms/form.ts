import { quoteMarks, withoutColours } from "../../../formats/terminal.js";
import type { Intake } from "../intake.js";
import { skim } from "../text.js";

export interface InputFile {
  /** For messages. */
  label: string;
  /** Absolute. Its last parts can tell where the file lay on the node. */
  path: string;
  content: Buffer;
  /** As `skim` gives them, without colours, a mail's quote marks or line numbers. */
  lines: string[];
}

/** A kind of file that a customer sends. */
export interface Form {
  recognises(file: InputFile): boolean;
  read(file: InputFile, intake: Intake): void;
}

export function inputFile(label: string, path: string, content: Buffer): InputFile {
  const bare = (line: string): string =>
    line.slice(quoteMarks(line).length).replace(/^\s*(\d+(\s+|:\s*(?=[a-z])))?/, "");
  return { label, path, content, lines: skim(content).map(withoutColours).map(bare) };
}

/** Whether a line of YAML or JSON has one of these keys, which are given as a regular expression. */
export function hasKey({ lines }: InputFile, keys: string): boolean {
  const key = new RegExp(`(?:^|[{,] ?)["'“”‘’]?(?:${keys})["'“”‘’]?\\s*:`);
  return lines.some((line) => !line.startsWith("#") && key.test(line));
}
