// The lab has only what affects a pull, so it cannot show what else a fix does. This compares the whole files.
import { decodeText } from "../../formats/text.js";
import { clusterUnits } from "../cluster/processes.js";
import type { Cause, Remedy } from "../findings.js";
import type { Setup, SetupFile } from "../setup.js";
import { Claims, doubtOn } from "./claims.js";
import { configDoubts } from "./configs.js";
import { formatOf } from "./settings.js";
import { unitDoubts } from "./units.js";

/** Whatever a fix changes that its causes are not about, in sentences that have names and never values. */
export function doubtsAbout(before: Setup, { setup: after, caveats }: Remedy, causes: readonly Cause[]): string[] {
  if (after.files === before.files) return [];
  const claims = new Claims(causes, caveats);
  const originalOf = ({ path, movedFrom = path }: SetupFile): SetupFile | undefined =>
    before.files.find((file) => file.path === movedFrom);
  const kept = new Set(after.files.map(originalOf));
  const removed = before.files
    .filter((file) => !kept.has(file) && !claims.blamesFile(file.path))
    .map(({ path }) => path);
  const edited = after.files.filter((file) => !originalOf(file)?.content.equals(file.content) && formatOf(file));
  const textBesides = (file: SetupFile): string =>
    edited.flatMap((other) => (other === file ? [] : decodeText(other.content))).join("\n");
  return [
    ...clusterUnits(before).flatMap((unit) => unitDoubts(unit, before, after, claims)),
    ...edited.flatMap((file) => configDoubts(originalOf(file), file, claims, textBesides(file))),
    ...doubtOn("removes", removed, "from the node"),
  ];
}
