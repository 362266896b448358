import { posix } from "node:path";
import { unitStem } from "../places.js";
import type { Setup } from "../setup.js";
import type { Assignment, Syntax } from "../../formats/intent/assignments.js";
import type { Statement, WrittenVariable } from "../analysis/unit-files.js";
import { addFile, commentOut, editLine, insertAfter, replaceFile, withLineEdited } from "./files.js";
import { readLineAlone } from "../../formats/intent/statements.js";
import { localDropInFolder } from "../../formats/systemd/load-order.js";

function escape({ value, variable }: Assignment, syntax: Syntax): string {
  if (syntax !== "unit") return value.replace(syntax === "shell" ? /[\\"`]/g : /[\\"$`]/g, "\\$&");
  const escaped = value.replace(/[\\"]/g, "\\$&");
  // In other variables than a proxy's, a specifier may be meant as one.
  return escaped.replace(variable ? /%/g : /%(?![a-zA-Z])/g, "%%");
}

/** The one correct way to write these assignments. */
export function canonicalLines(assignments: readonly Assignment[], syntax: Syntax, key = "Environment"): string[] {
  if (syntax === "unit")
    return [`${key}=${assignments.map((one) => `"${one.name}=${escape(one, syntax)}"`).join(" ")}`];
  return assignments.map(
    (one) => `${one.name}=${/^[\w%@:/.,*=+-]*$/.test(one.value) ? one.value : `"${escape(one, syntax)}"`}`,
  );
}

function linesLike({ syntax, file }: Statement, assignments: readonly Assignment[]): string[] {
  const lines = canonicalLines(assignments, syntax, file.role === "manager-config" ? "DefaultEnvironment" : undefined);
  return file.role === "profile" ? lines.map((line) => `export ${line}`) : lines;
}

/** A free path for a drop-in that systemd reads after all the others. */
export function lastDropInPath({ runtime, files }: Setup): string {
  const names = files.filter(({ role }) => role === "drop-in").map(({ path }) => posix.basename(path));
  const last = names.sort().at(-1) ?? "";
  const name = ["http-proxy.conf", "zz-proxy.conf"].find((name) => name > last);
  return `${localDropInFolder(runtime.unit)}/${name ?? `${last.replace(/\.conf$/, "")}_proxy.conf`}`;
}

/** Sets variables in a new, last drop-in. Only a later environment file can override an environment file. */
export function addDropIn(setup: Setup, assignments: readonly Assignment[], syntax: Syntax = "unit"): Setup {
  const path = lastDropInPath(setup);
  const lines = assignments.flatMap((assignment) => canonicalLines([assignment], syntax));
  if (syntax === "unit") return addFile(setup, path, "drop-in", ["[Service]", ...lines]);
  const environmentFile = `/etc/default/${unitStem(setup.runtime.unit)}-${posix.basename(path, ".conf")}`;
  const withFile = addFile(setup, environmentFile, "environment-file", lines);
  return addFile(withFile, path, "drop-in", ["[Service]", `EnvironmentFile=${environmentFile}`]);
}

/** Writes a statement anew, with these assignments. With none, it is commented out. */
export function rewrite(setup: Setup, statement: Statement, assignments: readonly Assignment[]): Setup {
  const { file, line, lastLine, comment, syntax } = statement;
  if (statement.oversized && syntax !== "shell") return addDropIn(setup, assignments, syntax);
  if (assignments.length === 0) return replaceFile(setup, file, commentOut(file, line, lastLine));
  const [first = "", ...rest] = linesLike(statement, assignments);
  if (comment) rest.push(comment.replace(/^(#|;|\/\/)/, "#").replace(/\\+$/, ""));
  const edited = editLine(commentOut(file, line + 1, lastLine), line, (text) => /^[ \t]*/.exec(text)?.[0] + first);
  return replaceFile(setup, file, rest.length ? insertAfter(edited, lastLine, rest) : edited);
}

const isThe = (written: WrittenVariable, { name, value }: Assignment): boolean =>
  name === written.name && value === written.value;

/** Gives an assignment another name or value, in the author's own style where that is sound. */
export function change(setup: Setup, written: WrittenVariable, to: Partial<Assignment>): Setup {
  const { statement } = written;
  const { file, line, syntax, text } = statement;
  const wanted = statement.assignments.map((one) => (isThe(written, one) ? { ...one, ...to } : one));
  const changed = { ...written, ...to };
  const swap = (source: string): string =>
    source.replace(
      new RegExp(`(?<![\\w-])${written.name.replaceAll(".", "\\.")}=(["']?)(.*)`),
      (whole, quote: string, rest: string) => {
        const old = [escape(written, syntax), written.value].find((spelling) => rest.startsWith(spelling));
        return old === undefined
          ? whole
          : `${changed.name}=${quote}${escape(changed, syntax)}${rest.slice(old.length)}`;
      },
    );
  const swapped = swap(text);
  const unexported = syntax === "shell" ? swapped.replace(/^\s*export\s+/, "") : swapped;
  const read = readLineAlone(Buffer.from(unexported), syntax, setup.runtime.unit);
  const sound = wanted.every(({ name, value, variable }) => !variable || read.get(name) === value);
  const index = text.split(/\r\n|\r|\n/).findIndex((physical) => swap(physical) !== physical);
  if (!sound || index < 0 || statement.oversized) return rewrite(setup, statement, wanted);
  return withLineEdited(setup, file, line + index, swap);
}

export function remove(setup: Setup, written: WrittenVariable): Setup {
  const { statement } = written;
  const others = statement.assignments.filter((one) => !isThe(written, one));
  return rewrite(setup, statement, others);
}

export function addAfter(setup: Setup, statement: Statement, assignment: Assignment): Setup {
  const { file, lastLine, oversized, syntax } = statement;
  if (oversized && syntax !== "shell") return addDropIn(setup, [assignment], syntax);
  return replaceFile(setup, file, insertAfter(file, lastLine, linesLike(statement, [assignment])));
}
