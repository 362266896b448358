import type { Intake } from "../intake.js";
import type { Root } from "../tree/root.js";

const listed = 10;

function unusedIn(root: Root): string[] {
  const unused = [...root.tree.entries.keys()].filter((name) => !root.accounted.has(name));
  if (unused.length <= listed) {
    return unused
      .sort()
      .map((name) => `${root.tree.sourceOf(name)}: /${name.replace(root.prefix, "")} does not bear on a pull`);
  }
  const counts = new Map<string, number>();
  for (const name of unused) {
    const folder = /^[^/]*\//.exec(name.replace(root.prefix, ""))?.[0] ?? "the top folder";
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  const largest = [...counts].sort(([, a], [, b]) => b - a).slice(0, 5);
  const where = largest.map(([folder, count]) => `${count} in ${folder}`).join(", ");
  return [`${root.tree.label}: ${unused.length} files that do not bear on a pull, such as ${where}`];
}

export function noteUsedAndIgnored(intake: Intake): void {
  const { files, ignored } = intake.customer;
  for (const { path, source } of files) intake.note("used", `${path}, from ${source}`);
  const notes = [...new Set(ignored.splice(0))];
  ignored.push(...notes.slice(0, 2 * listed));
  if (notes.length > 2 * listed) ignored.push(`${notes.length - 2 * listed} more of the like`);
  for (const note of intake.roots.flatMap(unusedIn)) intake.note("ignored", note);
}
