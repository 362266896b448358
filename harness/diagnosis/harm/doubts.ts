// The lab has only what affects a pull, so it cannot show what else a fix does. This compares the whole files.
import { decodeText } from "../../formats/text.js";
import { clusterUnits } from "../cluster/processes.js";
import type { Cause, Remedy } from "../findings.js";
import { changesBetween } from "../fix/changes.js";
import type { Setup, SetupFile } from "../setup.js";
import { Scope, doubtOn } from "./scope.js";
import { configDoubts } from "./configs.js";
import { formatOf } from "./config-formats.js";
import { unitDoubts } from "./units.js";

/** Whatever a fix changes that its causes are not about, in sentences that have names and never values. */
export function doubtsAbout(before: Setup, { setup: after, touches = [] }: Remedy, causes: readonly Cause[]): string[] {
  if (after.files === before.files) return [];
  const changes = changesBetween(before, after);
  const scope = new Scope(causes, [...touches, ...after.files.flatMap(({ keysSet = [] }) => keysSet)]);
  const removed = changes.flatMap(({ before: old, after: file }) =>
    file || scope.blamesFile(old!.path) ? [] : old!.path,
  );
  const edited = changes.flatMap(({ before: old, after: file }) =>
    file && formatOf(file) && !old?.content.equals(file.content) ? { old, file } : [],
  );
  const textBesides = (own: SetupFile): string =>
    edited.flatMap(({ file }) => (file === own ? [] : decodeText(file.content))).join("\n");
  return [
    ...clusterUnits(before).flatMap((unit) => unitDoubts(unit, before, after, scope)),
    ...edited.flatMap(({ old, file }) => configDoubts(old, file, scope, textBesides(file))),
    ...doubtOn("removes", removed, "from the node"),
  ];
}
