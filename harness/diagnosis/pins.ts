import { readEtcHosts } from "../formats/etc-hosts.js";
import type { Setup, SetupFile } from "./setup.js";

export interface Pin {
  file: SetupFile;
  line: number;
  address: string;
}

/** The line of /etc/hosts that gives this host its address. */
export function pinOf({ files }: Pick<Setup, "files">, host: string): Pin | undefined {
  const file = files.find(({ role }) => role === "etc-hosts");
  const entry = file && readEtcHosts(file.content).find(({ names }) => names.includes(host));
  return entry?.address ? { file: file!, line: entry.line.number, address: entry.address } : undefined;
}
