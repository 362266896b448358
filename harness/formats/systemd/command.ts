// A service's command, read as data.
import { decoded } from "../bytes.js";
import type { FileOnNode, Placed } from "../node-file.js";
import { startCommand } from "./load-order.js";
import { unitEnvironment } from "./unit-environment.js";
import { soundWords } from "./words.js";

/** `holder` is ExecStart, or the variable that has the word. */
export type CommandWord = Placed & { holder: string };

export function wordsOf({ value, file, line }: Placed, holder: string): CommandWord[] {
  return soundWords(value).map((word) => ({ value: word, holder, file, line }));
}

/** The words of the ExecStart= in effect, with its variables filled in. */
export function serviceCommand(unit: string, files: readonly FileOnNode[]): CommandWord[] {
  const command = startCommand(unit, files);
  if (!command) return [];
  const variables = command.value.includes("$") ? unitEnvironment(unit, files).variables : undefined;
  return wordsOf(command, command.key).flatMap((word) => {
    const text = decoded(word.value).replaceAll("%%", "%");
    const split = variables?.get(/^\$(\w+)$/.exec(text)?.[1] ?? "");
    if (split) return wordsOf(split, text.slice(1));
    return { ...word, value: text.replace(/\$\{(\w+)\}/g, (_, name: string) => variables?.get(name)?.value ?? "") };
  });
}
