// Reads a line that sets variables as a person would, whatever systemd or a shell makes of it.
import { intendedVariable, type ProxyVariable } from "../proxy-variables.js";
import { plainText } from "../text.js";

export type Syntax = "unit" | "environment-file" | "shell";

export interface Assignment {
  name: string;
  /** The proxy variable that the name stands for, if any. */
  variable?: ProxyVariable;
  /** The start of the name, if the program takes that off before it reads the variable. */
  prefix?: string;
  /** What the author wanted the process to get. */
  value: string;
}

export interface AssignmentLine {
  /** What stands before the first assignment, such as `Environment=` or `export `. */
  lead: string;
  assignments: Assignment[];
  comment: string;
}

/** A name in a line, and where its value starts. */
interface NameInLine extends Omit<Assignment, "value"> {
  start: number;
  valueStart: number;
}

/** `Environment=`, however it is spelt. */
const directive = /^\s*(?:Default)?Env[a-z]*(?:\s*[=:]\s*|\s+)/i;
/** A word that is followed by `=`, by `: ` as in YAML, or by a space and a URL. */
const possibleName = /(?<=^|[\s"',;])([A-Za-z_][\w.-]{0,63})["']?(?:[ \t]{0,16}=|:[ \t]|[ \t](?=["']?https?:))/g;
const possibleComment = /(?<=\s)(#|;\s|\/\/\s)|(?<=")#/g;
const nextShellCommand = /^;\s+(export\s+)?["']?\w+=/;
const endsInPortOrHost = /:\d+\/?["',;\s]*$|@[\w-]+\.[\w.-]+\/?["',;\s]*$/;
const reachesAtSign = /^[^=]*=?[^\s=]*@/;

/** These bound the work on a long line. */
const longestLogin = 1024;
const mostCommentMarks = 64;

/** Whether a place in the text lies between a URL's `USER:` and its `@`, where any character may be a password's. */
function isInPassword(text: string, from: number, at: number): boolean {
  const before = text.slice(Math.max(from, at - longestLogin), at);
  const scheme = before.lastIndexOf("://");
  const authority = before.slice(scheme + "://".length);
  const passwordBegun = scheme >= 0 && authority.includes(":") && !endsInPortOrHost.test(authority);
  return passwordBegun && reachesAtSign.test(text.slice(at, at + longestLogin));
}

function commentStart(text: string): number {
  const marks = [...text.matchAll(possibleComment)].slice(0, mostCommentMarks).map(({ index }) => index);
  return marks.find((at) => !nextShellCommand.test(text.slice(at)) && !isInPassword(text, 0, at)) ?? text.length;
}

function namesIn(text: string, syntax: Syntax): NameInLine[] {
  const names: NameInLine[] = [];
  for (const { 0: match, 1: name = "", index: start } of text.matchAll(possibleName)) {
    const variable = intendedVariable(name);
    const previous = names.at(-1);
    // A proxy variable's name counts wherever it stands. Any other may well be a part of the value before it.
    const followsSpace = /\s["']?$/.test(text.slice(Math.max(previous?.valueStart ?? 0, start - 2), start));
    const standsApart = (): boolean =>
      !previous || (syntax === "unit" && followsSpace && !isInPassword(text, previous.valueStart, start));
    if (variable || (match.endsWith("=") && standsApart()))
      names.push({ name, variable, start, valueStart: start + match.length });
  }
  return names;
}

/** Drops the quotes around a value, and what leads on to the next assignment. */
function trimmed(written: string): string {
  const withoutNextCommand = written
    .replace(/\sEnvironment=["']?$/, "")
    .replace(/;\s*export\b[\w\s]*$|\sexport\s*$/, "");
  let end = withoutNextCommand.length;
  while (end > 0 && /[\s"',;\\]/.test(withoutNextCommand.charAt(end - 1))) end--;
  return withoutNextCommand.slice(0, end).replace(/^(?:[\s"'=]|\\")+/, "");
}

/** Resolves only the escapes that are written on purpose. The `\s` of `CORP\svc` is none. */
function intendedValue(written: string, syntax: Syntax): string {
  const value = trimmed(written);
  if (syntax === "unit") {
    return value.replace(/%%|\\[\\"']|\\x([2-7][\da-f])/gi, (escape, code?: string) =>
      code ? String.fromCharCode(parseInt(code, 16)) : escape.charAt(1),
    );
  }
  const singleQuoted = /^\s*'/.test(written);
  return singleQuoted ? value : value.replace(/\\([\\"$` ])/g, "$1");
}

export function readAssignmentLine(line: string, syntax: Syntax): AssignmentLine {
  // Quotes that were saved in a Windows code page arrive as U+FFFD.
  const text = plainText(line).replaceAll("\uFFFD", '"');
  const code = text.slice(0, commentStart(text));
  const key = directive.exec(code)?.[0] ?? "";
  const body = code.slice(key.length);
  const names = namesIn(body, syntax);
  const assignments = names.map(({ name, variable, valueStart }, index) => ({
    name,
    variable,
    value: intendedValue(body.slice(valueStart, names[index + 1]?.start), key ? "unit" : syntax),
  }));
  return {
    lead: key + body.slice(0, names[0]?.start),
    assignments: assignments.filter(({ name }) => name !== "Environment"),
    comment: text.slice(code.length),
  };
}
