// A fix for files that cannot be edited, told by what it must bring about.
import { asUtf8 } from "../../formats/text.js";
import { linesOf } from "../quoting/lines.js";
import type { Secrets } from "../quoting/secrets.js";
import type { Setup, SetupFile } from "../setup.js";
import { changesBetween } from "./changes.js";
import { withText } from "./edit-words.js";
import { editsBetween } from "./hunks.js";

const linesIn = (file?: SetupFile): Buffer[] => (file ? linesOf(asUtf8(file.content)) : []);

/** It names no file or line, since those may be pullrig's own. */
export function tellEffect(before: Setup, after: Setup, secrets: Secrets): string[] {
  return changesBetween(before, after)
    .filter((change) => (change.before ?? change.after)?.role !== "certificate")
    .flatMap((change) => editsBetween(linesIn(change.before), linesIn(change.after)))
    .map((edit) =>
      edit.added.length > 0
        ? withText("Change the settings so that the runtime gets this", edit, secrets)
        : withText(
            "Change the settings so that the runtime no longer gets this",
            { ...edit, added: edit.removed },
            secrets,
          ),
    );
}
