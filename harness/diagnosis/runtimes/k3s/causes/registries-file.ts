// registries.yaml cannot be read.
import { textLines } from "../../../../formats/text.js";
import { mendYaml } from "../../../../formats/yaml-mending.js";
import type { CauseCheck } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import { editLine, replaceFile } from "../../../edit/files.js";
import type { SetupFile } from "../../../setup.js";
import { registriesFile, shiftBlock } from "../registries-edits.js";
import { readRegistries } from "../registries-yaml.js";

const lineRepairs: ((text: string) => string)[] = [
  (text) => text.replace(/^(\s*)\*\s*:/, '$1"*":'),
  (text) => text.replace(/^(\s*endpoint:\s+)([^\s#[]+)/, "$1[$2]"),
  (text) => text.replace(/^(\s*endpoint:\s+)([^\s"'#[]+)/, '$1["$2"]'),
  (text) => text.replace(/^(\s*)-(?=\S)/, "$1- "),
  (text) => text.replace(/^(\s*)- (?=.*:\s*$)/, "$1  "),
  (text) => text.replace(/^([^"]*"[^"]*)$/, '$1"'),
  (text) => text.replace(/^(\s*[^\s#-]\S*[^\s:])\s*$/, "$1:"),
];

/** The edits to try, each with the line that it blames. A parser notices some faults only on a later line. */
function repairs(file: SetupFile, found: number): { line: number; edited: SetupFile }[] {
  const lines = textLines(file.content);
  const withoutTabs = [2, 4].map((width) =>
    mendYaml(lines, width)
      .split("\n")
      .reduce((edited, text, at) => (text === lines[at] ? edited : editLine(edited, at + 1, () => text)), file),
  );
  const near = [found, found - 1, found + 1].filter((line) => lines[line - 1]?.trim());
  return [
    ...withoutTabs.map((edited) => ({ line: found, edited })),
    ...near.flatMap((line) => lineRepairs.map((repair) => ({ line, edited: editLine(file, line, repair) }))),
    ...near.flatMap((line) => [2, 1, -1, -2].map((by) => ({ line, edited: shiftBlock(file, line, by) }))),
  ];
}

export const registriesInvalid: CauseCheck = ({ setup }) => {
  const file = registriesFile(setup);
  const fault = file && !file.changedSinceStart && readRegistries(file).fault;
  if (!fault) return undefined;
  const keysRead = (edited: SetupFile): number => readRegistries(edited).settings.filter(({ isRead }) => isRead).length;
  const [best] = repairs(file, fault.line)
    .filter(({ edited }) => !readRegistries(edited).fault)
    .sort((one, other) => keysRead(other.edited) - keysRead(one.edited));
  const explanation = `${setup.runtime.name} cannot read this file, and so starts no containerd: ${fault.cause}.`;
  return blame(
    "registries-invalid",
    { file, line: best?.line ?? fault.line },
    explanation,
    best && replaceFile(setup, file, best.edited),
  );
};
