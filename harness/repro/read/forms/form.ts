import type { Intake } from "../intake.js";

export interface InputFile {
  /** For messages. */
  label: string;
  /** Absolute. Its last parts can tell where the file lay on the node. */
  path: string;
  content: Buffer;
  /** As `skim` gives them. */
  lines: string[];
}

/** A kind of file that a customer sends. */
export interface Form {
  recognises(file: InputFile): boolean;
  read(file: InputFile, intake: Intake): void;
}

/** A value in a wrapper, and where it stands. */
export interface Setting {
  value: string;
  file: string;
  line: number;
}

export function placeOf({ file, line }: Omit<Setting, "value">): string {
  return `${file}:${line}`;
}

/** Whether a line of YAML or JSON has one of these keys, which are given as a regular expression. */
export function hasKey({ lines }: InputFile, keys: string): boolean {
  const key = new RegExp(`(?:^|[{,] ?)["'“”‘’]?(?:${keys})["'“”‘’]?\\s*:`);
  return lines.some((line) => !line.startsWith("#") && key.test(line));
}
