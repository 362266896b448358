import { counted } from "../../../evidence/counted.js";
import { formatBytes } from "../../../evidence/excerpt.js";
import type { Step, WrittenFile } from "../../../evidence/results.js";
import type { Page, PageCell } from "../page.js";
import { breakable, fold, list, section } from "./parts.js";
import { drawStep } from "./step.js";
import { view, type Child, type View } from "./view.js";
import { joined, needsAttention } from "./words.js";

/** More files than this start folded. */
const fewFiles = 4;

function cards(items: View[]): View {
  return list(items, { class: "cards" });
}

function drawFile(file: WrittenFile, { files: all, brokeAt }: PageCell, nameNode: boolean, action?: string): View {
  const { node, path, bytes, excerpt, truncated } = file;
  const writes = all.filter((other) => other.node === node && other.path === path);
  const fate = file === writes.at(-1) ? "final" : "overwritten later";
  const size = formatBytes(bytes);
  const summary = [
    action && view("b", {}, action),
    view("code", { class: "subject" }, breakable(path)),
    writes.length > 1 &&
      view("span", { class: "badge skipped" }, `write ${writes.indexOf(file) + 1} of ${writes.length}, ${fate}`),
    view("small", {}, joined(nameNode && node, size)),
  ];
  const content = excerpt
    ? view("pre", {}, excerpt, truncated && view("b", {}, `… (${size} in all)`))
    : view("p", { class: "quiet" }, truncated ? "Its content is not shown." : "It is empty.");
  // Open files would push the step that broke off the screen.
  return fold(summary, all.length <= fewFiles && !brokeAt, content);
}

/** A scenario that did not pass opens at the step that broke, or else at its last. It expected the earlier failures. */
function tellingStep(cell: PageCell, isRepro: boolean): Step | undefined {
  const { steps, brokeAt } = cell;
  if (needsAttention(cell) && !isRepro) return steps.at(brokeAt?.step ?? -1);
  return steps.find(({ ok }) => !ok) ?? steps.findLast(({ traffic }) => traffic.length > 0) ?? steps.at(-1);
}

/** What the scenario did, in order. Only the steps that tell the story start open. */
export function drawHistory({ repro }: Page, cell: PageCell): Child {
  const { steps, files, difference } = cell;
  const nameNode = new Set([...steps, ...files].map(({ node }) => node)).size > 1;
  const telling = tellingStep(cell, repro !== undefined);
  const drawnSteps = steps.map((step, index) => {
    const differs = index === difference?.step;
    const broke = index === cell.brokeAt?.step;
    return drawStep(step, {
      number: index + 1,
      open: step === telling || differs || (repro !== undefined && needsAttention(cell) && step === steps.at(-1)),
      nameNode,
      differs,
      broke,
    });
  });

  // Older results do not say when a file was written, and a customer's files were all there from the start.
  if (repro || steps.length === 0 || steps.some(({ filesBefore }) => filesBefore === undefined)) {
    const drawnFiles = files.map((file) => drawFile(file, cell, nameNode));
    return [
      steps.length > 0 && section("Steps", cards(drawnSteps)),
      files.length > 0 && section(repro ? "Files" : "Files written, in order", cards(drawnFiles)),
    ];
  }

  let told = 0;
  const writesUpTo = (count: number): View[] => {
    const writes = files.slice(told, count).map((file) => drawFile(file, cell, nameNode, "write"));
    told += writes.length;
    return writes.length > fewFiles
      ? [fold([view("b", {}, "write"), counted(writes.length, "file")], false, cards(writes))]
      : writes;
  };
  const items = drawnSteps.flatMap((step, index) => [...writesUpTo(steps[index]?.filesBefore ?? 0), step]);
  return section(
    files.length > 0 ? "Steps and files, in order" : "Steps",
    cards([...items, ...writesUpTo(files.length)]),
  );
}
