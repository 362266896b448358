import { posix } from "node:path";
import type { NodeFile } from "../customer.js";
import { unitEnvironment } from "../../formats/systemd/unit-environment.js";
import { unitFiles } from "../../formats/systemd/load-order.js";
import type { Syntax } from "../../formats/intent/assignments.js";
import { plainText } from "../../formats/text.js";
import type { Statement, Written } from "../../formats/intent/statements.js";

export const dropInFolder = "/etc/systemd/system/containerd.service.d";

export const isUnitFile = ({ role }: NodeFile): boolean => role === "unit" || role === "drop-in";

/** Whether a file was written for containerd's daemon, or for all services. */
export const isDaemons = (file: NodeFile): boolean =>
  isUnitFile(file) || file.role === "environment-file" || file.role === "manager-config";

/** The file of the same name, in a folder that ranks higher, which systemd reads in this one's place. */
export function shadowOf(file: NodeFile, files: readonly NodeFile[]): NodeFile | undefined {
  const read = unitFiles(files);
  if (!isUnitFile(file) || read.includes(file)) return undefined;
  return read.find(({ path }) => posix.basename(path) === posix.basename(file.path));
}

/** The assignment behind a variable of the model's. */
export function sourceOf(
  written: readonly Written[],
  { name, file, line }: { name: string; file: string; line: number },
): Written | undefined {
  return written.findLast(
    ({ name: other, statement }) =>
      other === name && statement.file.path === file && statement.line <= line && line <= statement.lastLine,
  );
}

/** What systemd makes of one logical line, if it stands in the right place and nothing overrides it. */
export function readAlone(text: string, syntax: Syntax): Map<string, { value: string }> {
  const file = (path: string, role: NodeFile["role"], content: string): NodeFile => ({
    path,
    role,
    content: Buffer.from(`${content}\n`),
    source: "",
  });
  const dropIn = (content: string): NodeFile => file(`${dropInFolder}/line.conf`, "drop-in", `[Service]\n${content}`);
  if (syntax === "unit") return unitEnvironment([dropIn(text.replace(/^\uFEFF|(?<=^\s*)Default/, ""))]).variables;
  return unitEnvironment([dropIn("EnvironmentFile=/line"), file("/line", "environment-file", text)]).variables;
}

/** The path that a line means to name as an environment file, however it is spelt. */
export function environmentFileOf({ text, file }: Statement): { path: string; optional: boolean } | undefined {
  if (!isUnitFile(file)) return undefined;
  const [, dash, path] = /^\s*Env[a-z_]*Files?\s*=[\s"']*(-?)[\s"']*([^\s"']+)/i.exec(plainText(text)) ?? [];
  if (!path) return undefined;
  return { path: path.replace(/%[Np]/g, "containerd").replace(/%n/g, "containerd.service"), optional: dash === "-" };
}

/** Whether systemd loads this environment file. */
export function isLoaded(file: NodeFile, files: readonly NodeFile[]): boolean {
  const probe = { ...file, content: Buffer.from("PROBE=1\n") };
  return unitEnvironment(files.map((other) => (other === file ? probe : other))).variables.has("PROBE");
}
