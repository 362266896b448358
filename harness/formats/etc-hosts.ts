import { isIP } from "node:net";
import { splitLines, type Line } from "./lines.js";

interface HostsLine {
  line: Line;
  /** Undefined if the line is no entry. */
  address?: string;
  /** In lower case. */
  names: string[];
}

const longestLine = 65_536;

export function readEtcHosts(content: Buffer): HostsLine[] {
  return splitLines(content).map((line) => {
    if (line.end - line.start >= longestLine) return { line, names: [] };
    const entry = content.toString("latin1", line.start, line.end).split("#", 1)[0]!;
    const [address = "", ...names] = entry
      .trim()
      .toLowerCase()
      .split(/[ \t]+/);
    const isEntry = isIP(address) && names.every((name) => /^[\w.-]+$/.test(name));
    return isEntry ? { line, address, names } : { line, names: [] };
  });
}
