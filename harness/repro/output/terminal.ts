// The answer in a terminal. It fits one screen, and the page has the rest.
import { counted } from "../../evidence/counted.js";
import { indent } from "../../evidence/describe-step.js";
import { listed } from "../../evidence/listed.js";
import { logText } from "../../evidence/log-text.js";
import { bullets, joinLines, joinParagraphs, printTold, printUnexplained } from "../../diagnosis/answer/print.js";
import { briefError } from "./brief-error.js";
import { withoutCommanded, type Answer } from "./answer.js";

const screenLines = 28;
/** A longer command is a script, which would bury the answer. */
const longestCommand = 400;

/** How much is shown of what the page also has. What the verdict rests on and the first fix's steps are never cut. */
interface Detail {
  otherFindings: number;
  listItems: number;
  alternativesHaveFixes: boolean;
  diffLines?: number;
}

/** The first that fits the screen is taken, or else the last. */
const details: Detail[] = [
  { otherFindings: 2, listItems: 4, alternativesHaveFixes: true },
  { otherFindings: 1, listItems: 3, alternativesHaveFixes: true },
  { otherFindings: 0, listItems: 3, alternativesHaveFixes: false },
  { otherFindings: 0, listItems: 1, alternativesHaveFixes: false },
  { otherFindings: 0, listItems: 1, alternativesHaveFixes: false, diffLines: 6 },
];

/** A list of one takes one line. */
function list(title: string, items: readonly string[], limit = Infinity): string {
  if (items.length < 2) return items.map((item) => `${title}: ${item}`).join("");
  const more = items.length > limit ? ` (${items.length - limit} more in report.html)` : "";
  return `${title}${more}:\n${bullets(items.slice(0, limit))}`;
}

function printAlternatives({ alternatives }: Answer, { alternativesHaveFixes }: Detail): string {
  const printed = alternatives.map((one, index) => {
    const told = alternativesHaveFixes
      ? printTold(one)
      : joinLines(...one.causes.map(({ place, explanation }) => (place ? `${place}: ${explanation}` : explanation)));
    return joinLines(`${index + 1}. If the network has ${one.network}:`, indent(told, "   "));
  });
  return joinLines(...printed);
}

function printNextCheck({ nextCheck, check }: Answer, { otherFindings }: Detail): string | undefined {
  if (!nextCheck || (check && otherFindings === 0)) return undefined;
  return joinLines(`${nextCheck.heading}:`, indent(nextCheck.command), bullets(nextCheck.meanings));
}

function printApply({ apply, fixDiff }: Answer): string | undefined {
  if (!apply) return undefined;
  const lead = `Apply it on the node${fixDiff ? ", beside fix.diff" : ""}`;
  return apply.length > longestCommand
    ? `${lead}, with the long command in note.txt or report.html.`
    : `${lead}:\n${indent(apply)}`;
}

function print(answer: Answer, detail: Detail, written: string): string {
  const { title, image, inLab, standIn, restsOn, doubts, error, findings, alternatives, check } = answer;
  const { listItems } = detail;
  const first = alternatives.length > 0 ? undefined : findings[0];
  const others = findings.slice(first ? 1 : 0);
  const onPage = [
    others.length > detail.otherFindings && counted(others.length - detail.otherFindings, "more finding"),
    !detail.alternativesHaveFixes && alternatives.some(({ fix }) => fix) && "the fix for each",
  ].filter((words) => typeof words === "string");
  const unexplained = answer.unexplained.map(({ source, text }) => ({ source, text: briefError(text) }));
  return joinParagraphs(
    joinLines(
      title,
      [image && `Image: ${image}.`, inLab].filter(Boolean).join(" "),
      standIn,
      list("This rests on", restsOn),
      list(answer.verdict === "cannot-tell" ? "Why" : "Why it is not proved", doubts, listItems),
    ),
    error && `${error.heading}:\n${indent(briefError(error.text))}`,
    first && printTold(withoutCommanded(first, answer), { limit: detail.diffLines, rest: "in report.html" }),
    joinLines(
      printApply(answer),
      bullets(answer.notes),
      check && `${check.heading}. ${check.expected}\n${indent(check.command)}`,
    ),
    printAlternatives(answer, detail),
    ...others.slice(0, detail.otherFindings).map((told) => printTold(told)),
    printNextCheck(answer, detail),
    joinLines(printUnexplained(unexplained, listItems, "in report.html"), list("Warning", answer.warnings, listItems)),
    `${written}${onPage.length > 0 ? ` report.html has ${listed(onPage)}.` : ""}`,
  );
}

export function renderAnswer(answer: Answer, folder: string, files: readonly string[]): string {
  const printed = details.map((detail) => print(answer, detail, `In ${folder}: ${files.join(", ")}.`));
  return logText(printed.find((text) => text.split("\n").length <= screenLines) ?? printed.at(-1)!);
}
