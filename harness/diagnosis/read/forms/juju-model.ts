import type { Intake } from "../intake.js";
import { plainQuotes, plainSpaces, unquote } from "../../../formats/text.js";
import { placeOf, type Placed } from "../../../formats/node-file.js";
import { hasKey, type Form } from "./form.js";
import { documentsOf, wrapperLines } from "./wrapper.js";

const keys = "(?:juju-)?(?:https?|no)-proxy";
const key = new RegExp(`^${keys}$`);
const anyRow = /^\s*([a-z][\w-]*)\s+(?:default|controller|region|model)(?:\s+|$)/;
const heading = /^\s*Attribute\s+From\s+Value/i;

export function withoutModelTable(lines: string[]): string[] {
  const start = lines.findIndex((line) => heading.test(line));
  if (start < 0) return lines;
  const end = lines.findLastIndex((line) => anyRow.test(line));
  return lines.map((line, index) => (index >= start && index <= end ? "" : line));
}

function set(name: string, setting: Placed, intake: Intake): void {
  const earlier = intake.juju.model.get(name);
  if (earlier && earlier.value !== setting.value) {
    intake.problem(placeOf(setting), `${name} has another value at ${placeOf(earlier)}. Give one model's config.`);
  } else intake.juju.model.set(name, earlier ?? setting);
}

function readTable(lines: string[], file: string, intake: Intake): void {
  for (const [index, line] of lines.entries()) {
    const [start, name] = anyRow.exec(line) ?? [];
    if (!start || !name || !key.test(name)) continue;
    let value = plainQuotes(line.slice(start.length)).trim();
    // A terminal or a mail program wraps a long value onto lines that are no rows.
    for (let next = index + 1; /^\s*[^\s#]*[.,:/][^\s]*\s*$/.test(lines[next]?.slice(0, 500) ?? ""); next++) {
      if (/^\s*\.\.\.|:\s*$/.test(lines[next]!)) break;
      value += lines[next]!.trim();
      intake.note("assumptions", `${file}:${next + 1} is assumed to continue the value of ${name}.`);
    }
    set(name, { value: unquote(value), file, line: index + 1 }, intake);
  }
}

/** The output of `juju model-config` as a table, YAML or JSON, or the YAML that it takes. */
export const jujuModel: Form = {
  recognises: (file) =>
    hasKey(file, `${keys}|agent-version`) || file.lines.some((line) => key.test(anyRow.exec(line)?.[1] ?? "")),

  read(file, intake) {
    const lines = wrapperLines(file, intake.limits);
    if (lines.some((line) => key.test(anyRow.exec(line)?.[1] ?? ""))) {
      return readTable(lines.map(plainSpaces), file.label, intake);
    }
    for (const document of documentsOf(file, intake, lines)) {
      for (const [name, entry] of document.entries().filter(([name]) => key.test(name))) {
        const value = entry.isMap ? (entry.get("value").placed() ?? entry.get("Value").placed()) : entry.placed();
        if (value) set(name, { ...value, line: entry.line }, intake);
      }
    }
    if (intake.juju.model.size === 0) intake.note("ignored", `${file.label}: it has no proxy key of a Juju model`);
  },
};
