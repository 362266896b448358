// dockerd's flags, read as data from the unit's ExecStart= and the variables that it names.
import { loadEnvironmentFile } from "../../../formats/environment-file.js";
import { splitLines } from "../../../formats/lines.js";
import { serviceCommand, wordsOf, type CommandWord } from "../../../formats/systemd/command.js";
import { newestSystemd } from "../../../formats/systemd/unit-environment.js";
import type { SetupFile } from "../../setup.js";
import { otherFlags, pullFlags } from "./keys.js";
import { dockerService } from "./places.js";

export interface Flag {
  /** The key of daemon.json that sets the same. */
  key: string;
  /** As it is written, such as `-H`. */
  name: string;
  value: string;
  /** ExecStart, or the variable that has it. */
  holder: string;
  file: SetupFile;
  line: number;
}

const keyOfFlag = new Map([
  ["--config-file", "config-file"],
  ...Object.entries(pullFlags).map(([key, flag]) => [flag, key] as const),
  ...Object.entries(otherFlags).flatMap(([key, { flag, short = flag }]) => [
    [flag, key] as const,
    [short, key] as const,
  ]),
]);

function flagsIn(words: readonly CommandWord[], files: readonly SetupFile[]): Flag[] {
  return words.flatMap((word, at) => {
    const [, name = "", attached] = /^(--[\w-]+|-\w)=?(.+)?$/s.exec(word.value) ?? [];
    const [key, file] = [keyOfFlag.get(name), files.find(({ path }) => path === word.file)];
    if (!key || !file) return [];
    const following = words[at + 1]?.value ?? "";
    const value = attached ?? (following.startsWith("-") ? "" : following);
    // A statement may go on for several lines.
    const onward = splitLines(file.content).slice(word.line - 1);
    const texts = onward.map(({ start, end }) => file.content.toString("utf8", start, end));
    const offset = texts.findIndex((text) => text.includes(name) && text.includes(value));
    return { key, name, value, holder: word.holder, file, line: word.line + Math.max(0, offset) };
  });
}

export function flagsOf(files: readonly SetupFile[]): Flag[] {
  return flagsIn(serviceCommand(dockerService.unit, files), files);
}

/** The flags in a variable such as DOCKER_OPTS, whether or not the unit passes it on. */
export function flagsInEnvironmentFiles(files: readonly SetupFile[]): Flag[] {
  const words = files
    .filter(({ role }) => role === "environment-file")
    .flatMap(({ path, content }) =>
      (loadEnvironmentFile(content, newestSystemd) ?? []).flatMap(({ name, value, line }) =>
        wordsOf({ value, file: path, line }, name),
      ),
    );
  return flagsIn(words, files);
}
