import { plainText } from "../text.js";
import { variableMeant, type Variable } from "../proxy-variables.js";

export type Syntax = "unit" | "environment-file" | "shell";

export interface Assignment {
  name: string;
  /** The proxy variable that the name stands for, if any. */
  variable?: Variable;
  /** What the author wanted the process to get. */
  value: string;
}

export interface AssignmentLine {
  /** What stands before the first assignment, such as `Environment=` or `export `. */
  lead: string;
  assignments: Assignment[];
  comment: string;
}

const unitKey = /^\s*(?:Default)?Env[a-z]*(?:\s*[=:]\s*|\s+)/i;
const name = /(?<=^|[\s"',;])([A-Za-z_][\w.-]{0,63})["']?(?:[ \t]{0,16}=|:[ \t]|[ \t](?=["']?https?:))/g;

/** Whether the text ends between `USER:` and the `@`, where any character may be a password's. */
function endsInLogin(before: string, after: string): boolean {
  const authority = before.slice(before.lastIndexOf("://") + 3);
  if (!before.includes("://") || !authority.includes(":") || !/^[^=]*=?[^\s=]*@/.test(after)) return false;
  return !/:\d+\/?["',;\s]*$|@[\w-]+\.[\w.-]+\/?["',;\s]*$/.test(authority.slice(-300));
}

function splitComment(text: string): [code: string, comment: string] {
  for (const { index } of [...text.matchAll(/(?<=\s)(#|;\s|\/\/\s)|(?<=")#/g)].slice(0, 64)) {
    const [code, comment] = [text.slice(0, index), text.slice(index)];
    const betweenAssignments = /^;\s+(export\s+)?["']?\w+=/.test(comment);
    if (!betweenAssignments && !endsInLogin(code, comment)) return [code, comment];
  }
  return [text, ""];
}

function valueMeant(text: string, syntax: Syntax): string {
  let end = text.replace(/;\s*export\b[\w\s]*$|\sexport\s*$/, "").length;
  while (end > 0 && /[\s"',;\\]/.test(text.charAt(end - 1))) end--;
  const value = text.slice(0, end).replace(/^(?:[\s"'=]|\\")+/, "");
  if (syntax === "unit") return value.replace(/%%|\\[\\"']/g, (pair) => pair.charAt(1));
  return /^\s*'/.test(text) ? value : value.replace(/\\([\\"$` ])/g, "$1");
}

/** Reads a logical line as a person would, whatever systemd or a shell makes of it. */
export function readAssignments(line: string, syntax: Syntax): AssignmentLine {
  const [code, comment] = splitComment(plainText(line));
  const key = unitKey.exec(code)?.[0] ?? "";
  const body = code.slice(key.length);
  const starts: { name: string; variable?: Variable; from: number; valueFrom: number }[] = [];
  for (const { 0: whole, 1: word = "", index } of body.matchAll(name)) {
    const variable = variableMeant(word);
    if (!variable && !whole.endsWith("=")) continue;
    const previous = starts.at(-1);
    if (previous && !variable) {
      const before = body.slice(Math.max(previous.valueFrom, index - 1024), index);
      const standsApart = syntax === "unit" && /\s["']?$/.test(before);
      if (!standsApart || endsInLogin(before, body.slice(index, index + 1024))) continue;
    }
    starts.push({ name: word, variable, from: index, valueFrom: index + whole.length });
  }
  const assignments = starts.map(({ name, variable, valueFrom }, index) => {
    const text = body.slice(valueFrom, starts[index + 1]?.from).replace(/\sEnvironment=["']?$/, "");
    return { name, variable, value: valueMeant(text, key ? "unit" : syntax) };
  });
  return {
    lead: key + body.slice(0, starts[0]?.from),
    assignments: assignments.filter(({ name }) => name !== "Environment"),
    comment,
  };
}
