// note.txt: the answer for the customer, who knows nothing of pullrig and may be sent nothing else.
import { indent } from "../../evidence/describe-step.js";
import { logText } from "../../evidence/log-text.js";
import { changedLines, hasMarkedLines } from "../../diagnosis/answer/changed-lines.js";
import { bullets, joinLines, joinParagraphs } from "../../diagnosis/answer/print.js";
import type { Told } from "../../diagnosis/answer/told.js";
import type { ReproVerdictName } from "../outcome.js";
import { whereToRun, type Answer } from "./answer.js";
import { briefError } from "./brief-error.js";

const shownUnexplained = 5;

const rebuilt = "We rebuilt your node's settings on a test system";

const howSure: Record<ReproVerdictName, string> = {
  proved: `${rebuilt}. It failed there, and worked after the change below.`,
  reproduced: `${rebuilt}, and it failed there. What follows is the likely cause, but we could not confirm a fix for your node.`,
  diagnosed: "What you sent us shows the cause. We have not reproduced the failure or tested a fix.",
  ambiguous: "We cannot tell yet, since each of these fits what you sent us. They need different fixes.",
  works: `We found no fault. ${rebuilt}, and the image was pulled there. That does not test your real network.`,
  "cannot-tell": "We cannot tell from what you sent us.",
};

/** The rules write their sentences for the engineer, who knows these names. */
function plain(sentence: string): string {
  return sentence
    .replace(/\b([Tt])he lab\b(?![.-]\w)/g, "$1he test system")
    .replace(/(?<=^|\s)pullrig(?=['\s])/g, "our tool")
    .replace(/\b([Tt])he customer's\b/g, (_, initial: string) => (initial === "T" ? "Your" : "your"));
}

function section(title: string, ...paragraphs: (string | false | undefined)[]): string {
  return joinLines(title, indent(joinParagraphs(...paragraphs)));
}

function list(lead: string, items: readonly string[]): string | false {
  return items.length > 0 && `${lead}\n${bullets(items)}`;
}

function causesOf({ causes }: Told): string {
  const told = causes.map(({ file, line, text, explanation }) =>
    joinLines(
      file !== null && `In ${file}${line === null ? "" : `, line ${line}`}:`,
      text && indent(text, "    "),
      plain(explanation),
    ),
  );
  return joinParagraphs(...told);
}

function whatFailed({ image, error, verdict }: Answer): string {
  const pull = `the pull of ${image || "an image"}`;
  if (!error) {
    const isKnown = verdict !== "works" && verdict !== "cannot-tell";
    return section("What failed", `You asked about ${pull}.${isKnown ? "" : " We have seen no error from it."}`);
  }
  const whose = error.isCustomers ? "Your node reported" : "We have no error from your node. Our test system reported";
  return section(
    "What failed",
    `${image ? `This is about ${pull}. ` : ""}${whose}:\n${indent(briefError(error.text), "    ")}`,
  );
}

function why({ verdict, findings, alternatives, restsOn, standIn, unexplained }: Answer): string {
  const [first, ...others] = alternatives.length > 0 ? [undefined, ...findings] : findings;
  const isSeen = (told?: Told): told is Told => told !== undefined && told.basis !== "likely";
  const more = unexplained.length - shownUnexplained;
  return section(
    "Why",
    verdict === "reproduced" && !first ? `${rebuilt}, and it failed there. We do not know why yet.` : howSure[verdict],
    first && joinLines(!isSeen(first) && "This is one possibility, which we have not confirmed.", causesOf(first)),
    ...alternatives.map((one, index) =>
      joinLines(`${index + 1}. Your network may have ${plain(one.network)}.`, indent(causesOf(one), "   ")),
    ),
    ...others.filter(isSeen).map((told) => `We also found this.\n${causesOf(told)}`),
    list("This answer assumes the following. Please tell us if any of it is wrong.", restsOn.map(plain)),
    standIn && `About our test: ${plain(standIn)}`,
    list("We could not account for the following.", [
      ...unexplained.slice(0, shownUnexplained).map(({ source, text }) => plain(`${source}: ${briefError(text)}`)),
      ...(more > 0 ? [`${more} more`] : []),
    ]),
  );
}

function ask({ nextCheck }: Answer): string | undefined {
  if (!nextCheck) return undefined;
  const request = nextCheck.command.includes("collect.sh")
    ? "Please copy the script collect.sh, which we will send you, to the node. It changes nothing and masks passwords. Run it, and send us the archive that it makes"
    : `Please run this ${whereToRun(nextCheck.command)}, and send us what it prints, without any password`;
  return `${request}:\n${indent(nextCheck.command, "    ")}`;
}

function whatToDo(answer: Answer): string {
  const { verdict, findings, check, apply, fixDiff, notes } = answer;
  const fix = check && findings[0]?.fix;
  if (verdict === "works") return section("What to do", "Nothing needs to change, as far as we can tell.");
  if (!fix) {
    const lead = verdict === "diagnosed" ? "Please put right what is described above." : "Please change nothing yet.";
    return section("What to do", lead, ask(answer));
  }
  const changes = changedLines(fix.diff);
  const signs = hasMarkedLines(changes)
    ? " Remove each line marked - and add each line marked +, without that first sign. Line numbers are those before any edit."
    : "";
  const edits = `As root, make these changes.${signs}\n${indent(changes)}`;
  const lead = fix.diff ? "Then:" : "Take these steps. A command on the node needs root.";
  return section(
    "What to do",
    verdict !== "proved" &&
      "We suggest the following, which may not be enough. Keep a copy of any file that you change.",
    fix.diff && edits,
    list(lead, fix.instructions.map(plain)),
    apply &&
      `${fixDiff ? "If we sent you the file fix.diff, you can run this beside it" : "You can run this"}, in place of the changes and commands above:\n${indent(apply, "    ")}`,
    ...notes.map(plain),
  );
}

function howToCheck({ check }: Answer): string | undefined {
  return (
    check &&
    section(
      "How to check",
      `Run this ${whereToRun(check.command)}:\n${indent(check.command, "    ")}\n${check.expected} Otherwise, please send us what it prints.`,
    )
  );
}

export function renderNote(answer: Answer): string {
  return `${logText(joinParagraphs(whatFailed(answer), why(answer), whatToDo(answer), howToCheck(answer)))}\n`;
}
