import type { CauseCode } from "./table/index.js";
import { blame } from "../analysis/blame.js";
import { rewrite } from "../edit/variables.js";
import type { Assignment } from "../../formats/intent/assignments.js";
import { curlyQuotes, oddSpaces } from "../../formats/text.js";
import { isSpeltRight } from "../../formats/proxy-variables.js";
import { formatUrl, intendedUrl } from "../../formats/proxy-url.js";
import { statementsOf, type WrittenVariable } from "../analysis/unit-files.js";
import type { Setup } from "../setup.js";
import type { CauseCheck } from "../analysis/analysis.js";
import { isSound, writtenIn } from "../../formats/intent/statements.js";

type SyntaxRule = [code: CauseCode, applies: (written: WrittenVariable) => unknown, explanation: string];

const inUnit = ({ statement }: WrittenVariable): boolean => statement.syntax === "unit";
const loginOf = ({ value }: Assignment): string => intendedUrl(value)?.loginText ?? "";
const codeOf = ({ statement: { text, comment } }: WrittenVariable): string =>
  text.slice(0, text.length - comment.length);
const arrived = ({ statement, name }: WrittenVariable): string => statement.asRead.get(name) ?? "";

/** A variable of the line holds the next one too. */
const swallows = ({ statement }: WrittenVariable, separator: RegExp): boolean =>
  [...statement.asRead.values()].some((value) =>
    statement.assignments.some(
      ({ name }) => value.includes(`${name}=`) && separator.test(value.split(`${name}=`)[0]?.slice(-8) ?? ""),
    ),
  );

const hasOpenQuote = (text: string): boolean => /["']/.test(text.replace(/\\./g, "").replace(/"[^"]*"|'[^']*'/g, ""));

// The first rule that applies gives the explanation. All have the same remedy.
const faults: SyntaxRule[] = [
  [
    "curly-quotes",
    (one) => curlyQuotes.test(codeOf(one)),
    "This line has curly quotes, which systemd treats as ordinary characters.",
  ],
  [
    "not-utf-8",
    (one) => codeOf(one).includes("\uFFFD"),
    "This line has bytes that are not UTF-8, such as the curly quotes of a Windows code page.",
  ],
  [
    "non-breaking-space",
    (one) => oddSpaces.test(codeOf(one)),
    "This line has a non-breaking or invisible space, which systemd treats as an ordinary character.",
  ],
  [
    "byte-order-mark",
    (one) => !inUnit(one) && codeOf(one).startsWith("\uFEFF"),
    "The file starts with a byte order mark, which systemd treats as part of the name.",
  ],
  [
    "shell-syntax",
    ({ statement }) => /\b(export|set|setenv|declare)\s/i.test(statement.lead),
    "This line is written for a shell, and systemd does not understand export or set.",
  ],
  [
    "wrong-key",
    (one) => inUnit(one) && !/^\s*(Default)?Environment\s*=/.test(one.statement.lead),
    "In a systemd unit, a variable must come after Environment=, spelt exactly like that.",
  ],
  [
    "wrong-key",
    (one) => !inUnit(one) && /^\s*Env/i.test(one.statement.lead),
    "An environment file takes bare NAME=VALUE lines, with no Environment= before them.",
  ],
  [
    "spaces-around-equals",
    (one) => inUnit(one) && new RegExp(`${one.name}(\\s+=|=\\s)`).test(codeOf(one)),
    "There is a space beside the variable's =, and systemd ends an assignment at a space.",
  ],
  [
    "commas-between-assignments",
    (one) => swallows(one, /[,;]\s*$/) || /["'][,;]/.test(codeOf(one)),
    "The assignments are separated by commas or semicolons, which systemd treats as part of the value.",
  ],
  [
    "one-pair-of-quotes",
    (one) => inUnit(one) && swallows(one, /\s$/) && !hasOpenQuote(codeOf(one)),
    "One pair of quotes surrounds several assignments, so systemd makes one variable of them all, with no warning.",
  ],
  [
    "one-line-many-variables",
    (one) => !inUnit(one) && swallows(one, /\s$/),
    "An environment file takes one variable per line, so the whole of this line goes into the first variable.",
  ],
  [
    "percent-specifier",
    (one) => inUnit(one) && /%/.test(loginOf(one)) && /%/.test(codeOf(one).replaceAll("%%", "")),
    "In a systemd unit, % starts a specifier, so systemd drops or alters credentials that contain one. Each % must be doubled. The journal may now hold the password.",
  ],
  [
    "login-backslash",
    (one) => loginOf(one).includes("\\"),
    "The user name or password has a backslash, which systemd treats as an escape character. It must be written %5C.",
  ],
  [
    "login-quotes",
    (one) => /["']/.test(loginOf(one)),
    "The user name or password contains quotes, which systemd treats as its own quoting.",
  ],
  [
    "unbalanced-quotes",
    (one) => hasOpenQuote(codeOf(one)) && hasOpenQuote(one.statement.text),
    "A quote on this line is never closed.",
  ],
  [
    "login-reserved-characters",
    (one) => /\s/.test(loginOf(one)),
    "The user name or password has a space, and systemd ends the assignment there.",
  ],
  [
    "trailing-comment",
    ({ statement }) => statement.comment,
    "systemd does not support a comment at the end of a line, and reads it as part of the setting.",
  ],
  [
    "unquoted-spaces",
    (one) => /\s/.test(one.value) && one.value.startsWith(arrived(one)),
    "The value has a space and no quotes, so systemd cuts it short there.",
  ],
];

function withLoginEncoded(assignment: Assignment): Assignment {
  const url = assignment.variable && assignment.variable !== "NO_PROXY" ? intendedUrl(assignment.value) : undefined;
  return url?.loginText && !url.loginText.includes("$") ? { ...assignment, value: formatUrl(url) } : assignment;
}

const faultOf = (written: WrittenVariable): SyntaxRule | undefined => faults.find(([, applies]) => applies(written));

/** A pasted block has its fault on every line. This pull needs one of them, and the next may need another. */
function withAlikeRewritten(setup: Setup, path: string, fault: SyntaxRule): Setup {
  const inFile = (one: Setup): WrittenVariable[] =>
    writtenIn(statementsOf(one)).filter(({ statement }) => statement.file.path === path);
  let mended = setup;
  for (const variable of ["HTTP_PROXY", "NO_PROXY"]) {
    const [only, second] = inFile(mended).filter((one) => one.variable === variable);
    if (!only || second || isSound(only) || !isSpeltRight(only) || faultOf(only) !== fault) continue;
    const { statement } = only;
    const isPlain = statement.assignments.every((one) => one.variable && !one.value.includes("$"));
    if (isPlain && !statement.oversized)
      mended = rewrite(mended, statement, statement.assignments.map(withLoginEncoded));
  }
  return mended;
}

export const lineSyntax: CauseCheck = ({ setup, lost, proxy, noProxy }) => {
  const inEffect = [proxy?.source, noProxy?.source];
  // A line whose value did arrive is the nearer cause, since it overrides the others.
  const candidates = lost.filter((one) => !isSound(one) && isSpeltRight(one));
  const broken = candidates.find((one) => inEffect.includes(one)) ?? candidates[0];
  if (!broken) return undefined;
  const { statement, name } = broken;
  const fault = faultOf(broken);
  const [code, , explanation] = fault ?? [
    "line-not-applied",
    undefined,
    "systemd does not read this line as it was meant.",
  ];
  const outcome = arrived(broken)
    ? `${name} reaches ${setup.runtime.name} with a different value from the one intended.`
    : `${name} does not reach ${setup.runtime.name}.`;
  const mended = rewrite(setup, statement, statement.assignments.map(withLoginEncoded));
  const alsoAlike = fault ? withAlikeRewritten(mended, statement.file.path, fault) : mended;
  const others = alsoAlike === mended ? "" : " Other proxy lines of the file have the same fault.";
  return blame(code, statement, `${explanation} ${outcome}${others}`, alsoAlike);
};
