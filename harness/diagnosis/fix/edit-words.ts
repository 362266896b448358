import { mask } from "../../formats/secrets/place.js";
import { secretPlaces } from "../../formats/secrets/places.js";
import { meaningOf } from "../../formats/secrets/spellings.js";
import type { LineEdit } from "./hunks.js";
import { longestText, longLine, tellingParts } from "../quoting/lines.js";
import type { Secrets } from "../quoting/secrets.js";
import { replacementIn } from "./replacement.js";
import { masksFor } from "./tokens.js";

const unshown = "the present text, which is not shown";

function passwordsIn(lines: Buffer[]): string[] {
  const places = lines.flatMap(tellingParts).flatMap(secretPlaces);
  return places.filter(({ kind }) => kind === "password").map(({ secret }) => secret);
}

/** The masked text cannot show a change within the password, so it is told. */
function explainPassword({ removed, added }: Pick<LineEdit, "removed" | "added">): string {
  const [before, after] = [passwordsIn(removed), passwordsIn(added)];
  const changed = after.find((password) => !before.includes(password));
  if (changed === undefined) return "the password as it is now";
  const doubled = changed.includes("%%");
  if (before.includes(changed.replaceAll("%%", "%"))) return "the present password with each % doubled";
  const isSame = before.some((old) => [old, meaningOf(old)].includes(meaningOf(changed)));
  const which = isSame ? "the present password" : before.length > 0 ? "the right password" : "the password";
  if (meaningOf(changed) === changed) return which;
  return `${which}, percent-encoded${doubled ? " with each % doubled (# is %%23)" : " (# is %23)"}`;
}

/** The new lines, masked, below the sentence that leads to them. */
export function withText(lead: string, edit: Pick<LineEdit, "removed" | "added">, secrets: Secrets): string {
  const lines = edit.added.map((line) => `    ${secrets.quote(line, longLine).replace(masksFor(secrets), mask)}`);
  const [masks, passwords] = [lines.join("").split(mask).length - 1, passwordsIn(edit.added).length];
  const others = masks > passwords ? `, or, outside the credentials, ${unshown}` : "";
  const key = masks > 0 ? `, where ${mask} is ${passwords > 0 ? explainPassword(edit) + others : unshown}` : "";
  return [`${lead}${key}:`, ...lines].join("\n");
}

/** Where a line stays too long to print, only the part that changes, with a few characters around it. */
function changeWithin({ removed: [old], added: [fixed, ...more] }: LineEdit, secrets: Secrets): string | undefined {
  if (!old || !fixed || more.length > 0 || fixed.length <= longLine || old.length > longestText) return undefined;
  const [before = "", after = ""] = [old, fixed].map((line) =>
    secrets.masked(line).replace(masksFor(secrets), mask).trimEnd(),
  );
  return replacementIn(before, after, longLine);
}

export function describeEdit(path: string, edit: LineEdit, secrets: Secrets): string {
  const { at, removed, added } = edit;
  const place = (first: number): string =>
    removed.length > 1 ? `lines ${first} to ${first + removed.length - 1}` : `line ${first}`;
  if (added.length === 0) return `In ${path}, delete ${place(at + 1)}.`;
  const within = removed.length === 1 && changeWithin(edit, secrets);
  if (within) return `In ${path}, in ${place(at + 1)}, ${within}`;
  if (removed.length > 0) return withText(`In ${path}, replace ${place(at + 1)} with this`, edit, secrets);
  return withText(`In ${path}, add this ${at === 0 ? "at the top" : `after ${place(at)}`}`, edit, secrets);
}
