import { counted } from "./counted.js";
import { formatBytes, wholeWords } from "./excerpt.js";

export interface TextRoom {
  lines: number;
  characters: number;
}

/** The ways in which programs mark an error, surest first. */
const errorMarks = [
  /(?:fatal|failed|panic|error)\]?[:!]|^E: /i,
  /\b(?:error|failed|fatal|denied|refused|cannot|unable|timed out)\b(?!=0)/i,
];

/** The lines of each Ansible task whose failure the play allows. */
function ignoredLines(lines: readonly string[]): Set<number> {
  const ignored = new Set<number>();
  let task: number[] = [];
  for (const [index, line] of lines.entries()) {
    if (/^(?:TASK|RUNNING HANDLER) \[/.test(line)) task = [];
    task.push(index);
    if (line.includes("...ignoring")) for (const own of task.splice(0)) ignored.add(own);
  }
  return ignored;
}

/** Keeps both ends of a long line. It is cut between words, since half a secret would escape redaction. */
function shorten(line: string, limit: number): string {
  if (line.length <= limit) return line;
  const start = wholeWords(line.slice(0, (limit * 3) / 4));
  const end = line.slice(-limit / 4).replace(/^[^ ,]*/, "");
  return `${start}… (${formatBytes(Buffer.byteLength(line.slice(start.length, line.length - end.length)))} left out)${end}`;
}

/** Each error's line, the one before it, which often names the task, and the two after it. The latest come first. */
function errorPassages(lines: readonly string[]): number[][] {
  const ignored = ignoredLines(lines);
  return errorMarks.flatMap((mark) =>
    lines
      .flatMap((line, index) => (mark.test(line) && !ignored.has(index) ? index : []))
      .reverse()
      .map((index) => [index, index - 1, index + 1, index + 2].filter((near) => near in lines)),
  );
}

/** Fits a program's output in the room. It keeps the errors and the end, and says what it left out, and where. */
export function abridge(text: string, room: TextRoom): string {
  const whole = text.trimEnd().split("\n");
  if (text.length <= room.characters && whole.length <= room.lines) return text;
  const lines = whole.map((line) => shorten(line, room.characters / 4));
  const kept = new Set<number>();
  let characters = 0;
  const keep = (indexes: readonly number[], share: number): void => {
    for (const index of indexes) {
      if (kept.has(index)) continue;
      const size = lines[index]!.length + 1;
      if (kept.size + 1 > room.lines * share || characters + size > room.characters * share) return;
      kept.add(index);
      characters += size;
    }
  };
  keep(errorPassages(lines).flat(), 0.6);
  keep([...lines.keys()].reverse(), 1);

  const gap = (count: number): string[] => (count > 0 ? [`… (${counted(count, "line")} left out)`] : []);
  const order = [...kept].sort((a, b) => a - b);
  return order.flatMap((index, place) => [...gap(index - (order[place - 1] ?? -1) - 1), lines[index]]).join("\n");
}
