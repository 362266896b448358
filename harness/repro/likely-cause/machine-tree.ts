import { buffer } from "node:stream/consumers";
import type { Machine } from "../../node/machine.js";
import { eachMember } from "../../support/unpack.js";
import type { TreeEntry, Tree } from "../../diagnosis/read/tree/tree.js";

const mostBytes = 32 * 2 ** 20;
const withoutSettings = ["/proc", "/sys", "/dev", "/usr/share", "/run/containerd", "/var/lib/containerd"];

export interface MachineTree extends Tree {
  /** When a file, link or folder last changed, in milliseconds since the epoch, by its absolute path. */
  changedAt: Map<string, number>;
}

/** What a script prints. Unlike `machine.exec`, it can never count as the rig's failure. */
export function outputOf(machine: Machine, script: string, ...words: string[]): Promise<Buffer> {
  const { stdin, stdout } = machine.spawn(["sh", "-c", script, "sh", ...words]);
  stdin.end();
  return buffer(stdout);
}

/** The files of a running node of the lab. */
export async function machineTree(machine: Machine): Promise<MachineTree> {
  const pruned = [...withoutSettings, ...machine.runtime.dataFolders].flatMap((path) => [
    "-path",
    path,
    "-prune",
    "-o",
  ]);
  const listing = await outputOf(machine, 'find / "$@"', ...pruned, "-printf", String.raw`%y %s %C@ %P\0%l\0`);
  const entries = new Map<string, TreeEntry>();
  const changedAt = new Map<string, number>();
  const sizes = new Map<string, number>();
  const rows = listing.toString().matchAll(/(\w) (\d+) (\S+) ([^\0]*)\0([^\0]*)\0/g);
  for (const [, type, bytes, seconds, name = "", target = ""] of rows) {
    changedAt.set(`/${name}`, Number(seconds) * 1000);
    sizes.set(name, Number(bytes));
    if (type === "f") entries.set(name, { kind: "file" });
    if (type === "l") entries.set(name, { kind: "symlink", target });
  }
  if (entries.size === 0) throw new Error("The files could not be listed.");

  async function read(names: string[]): Promise<Map<string, Buffer>> {
    const contents = new Map<string, Buffer>();
    if (names.length === 0) return contents;
    if (names.reduce((sum, name) => sum + sizes.get(name)!, 0) > mostBytes) throw new Error("The files are too large.");
    const { stdin, stdout } = machine.spawn(["tar", "-cf", "-", "-C", "/", "--hard-dereference", "--null", "-T", "-"]);
    stdin.end(names.join("\0"));
    await eachMember(stdout, machine.name, { zipBytes: 0, checkSize: () => undefined }, async (member) => {
      const content = await member.read(mostBytes);
      if (content) contents.set(member.name, content);
    });
    // A file that could not be read must not pass for one that is absent.
    if (names.some((name) => !contents.has(name))) throw new Error("The files could not be read.");
    return contents;
  }
  return { label: machine.name, entries, skipped: [], sourceOf: (name) => `/${name}`, read, changedAt };
}
