// The files that pullrig itself puts on a rebuilt node, beside the customer's.
import { localDropInFolder } from "../formats/systemd/load-order.js";
import type { FileRole, NodeFile } from "./customer.js";

export const contentOf = (lines: readonly string[]): Buffer => Buffer.from(`${lines.join("\n")}\n`);

export function ownFile(path: string, role: FileRole, lines: readonly string[]): NodeFile {
  return { path, role, content: contentOf(lines), source: "pullrig" };
}

/** A drop-in that starts the unit in the lab, under a name that none of the customer's files has. */
export function startDropIn(unit: string, taken: readonly NodeFile[], lines: readonly string[]): NodeFile {
  let name = "pullrig-start.conf";
  while (taken.some(({ path }) => path.endsWith(`/${name}`))) name = `x${name}`;
  return ownFile(`${localDropInFolder(unit)}/${name}`, "drop-in", lines);
}

/** Stands in for a packaged unit that the input lacks. */
export function unitLoading(path: string, environmentFiles: readonly string[], source: string): NodeFile {
  const lines = environmentFiles.map((file) => `EnvironmentFile=-${file}`);
  return { ...ownFile(path, "unit", ["[Service]", ...lines]), source };
}
