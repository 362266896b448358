// A unit's format, and the rule for the environment files that it names.
import { encoded } from "../../formats/bytes.js";
import { environmentFilePattern } from "../../formats/systemd/unit-environment.js";
import { filesMatching } from "../../formats/wildcard.js";
import { isUnitFile } from "../analysis/unit-files.js";
import { isPlainPattern, toMoved } from "./destinations.js";
import type { FileFormat, FilePlacement } from "./placement.js";
import { environmentFormat } from "./plain-files.js";
import { cleanUnit } from "./unit.js";
import { isSafeUnit } from "./verify.js";

/** Whether all that systemd could read for this EnvironmentFile= is an environment file that we write. */
function mayRead(value: string, placement: FilePlacement): boolean {
  const { destinations } = placement;
  const pattern = environmentFilePattern(value, destinations.service.unit)?.pattern;
  // An empty value is a reset, and systemd ignores a path that is not absolute.
  if (!pattern) return /^(?!-?\/)[\w\s"'./~$*\x80-\xff-]*$/.test(value);
  if (!isPlainPattern(pattern) || /%[^EtS]/.test(value)) return false;
  if (!destinations.takesEnvironmentFile(pattern) && !pattern.startsWith(toMoved("/"))) return false;
  return placement.formatsWithin(pattern).every((format) => format === environmentFormat);
}

function environmentFileInLab(value: string, placement: FilePlacement): string | undefined {
  if (mayRead(value, placement)) return value;
  const named = environmentFilePattern(value, placement.destinations.service.unit);
  if (!named || !isPlainPattern(named.pattern)) return undefined;
  const matches = filesMatching(named.pattern, placement.given).filter(({ path }) => !path.endsWith(".toml"));
  for (const file of matches) placement.move({ ...file, role: "environment-file" }, environmentFormat);
  const moved = encoded(`${named.optional ? "-" : ""}${toMoved(named.pattern)}`);
  return matches.length > 0 && mayRead(moved, placement) ? moved : undefined;
}

/** Only the runtime's own unit may name environment files. */
export const unitFormat: FileFormat = {
  clean: (draft, file, placement) =>
    cleanUnit(draft, isUnitFile(file) ? (value) => environmentFileInLab(value, placement) : undefined),
  isSafe: (file, placement) => isSafeUnit(file.content, (value) => isUnitFile(file) && mayRead(value, placement)),
};
