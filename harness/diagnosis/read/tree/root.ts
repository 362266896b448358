import { posix } from "node:path";
import { UsageError } from "../../../support/errors.js";
import { isMacMetadata } from "../../../support/unpack.js";
import { pastLimit, type ReadLimits } from "../limits.js";
import type { HeldFile, Tree } from "./tree.js";
import { matchesWildcard } from "../../../formats/wildcard.js";

const mostLinks = 40;
const topFolder =
  /^((?:[^/]+\/){0,3}?)(?:etc|(?:usr\/(?:local\/)?)?lib\/systemd|run\/systemd|var\/snap|var\/lib\/(?:rancher|kubelet)|(?:root|home\/[^/]+)\/\.config|system\/state|sos_commands|\.pullrig)\//;

interface Item {
  parent?: Item;
  children?: Map<string, Item>;
  /** Its name in the tree, unless it is a folder. */
  name?: string;
}

/** A tree seen as the node's file system. Links resolve as in a chroot, so none leads out of the input. */
export class Root {
  /** Paths of files that are newer than the running daemon. */
  readonly changed = new Set<string>();
  /** Paths of CAs that are known not to be in the trust store's bundle. */
  readonly notInBundle = new Set<string>();
  /** By its path, the target of each link that `collect` packed as a file. */
  readonly links = new Map<string, string>();
  /** Names in the tree that were used, or have a note of their own. */
  readonly accounted = new Set<string>();
  private readonly top: Item = {};

  constructor(
    readonly tree: Tree,
    readonly prefix: string,
    private readonly limits: ReadLimits,
    /** Gives the path at which a file is seen, and is its own inverse. */
    private readonly swap = (path: string): string => path,
  ) {
    let items = 0;
    for (const name of tree.entries.keys()) {
      if (!name.startsWith(prefix)) continue;
      let item = this.top;
      for (const part of this.pathOf(name).slice(1).split("/")) {
        item.children ??= new Map();
        if (!item.children.has(part)) {
          if (++items > limits.entries) throw pastLimit(tree.label, `it has over ${limits.entries} entries`);
          item.children.set(part, { parent: item });
        }
        item = item.children.get(part)!;
      }
      item.name = name;
    }
  }

  seenThrough(swap: (path: string) => string): Root {
    const root = new Root(this.tree, this.prefix, this.limits, swap);
    for (const name of this.accounted) root.accounted.add(name);
    return root;
  }

  /** For a name in the tree that starts with the prefix. */
  pathOf(name: string): string {
    return this.swap(`/${name.slice(this.prefix.length)}`);
  }

  private nameAt(path: string): string {
    return this.prefix + this.swap(path).slice(1);
  }

  private resolve(path: string): Item | "/dev/null" | undefined {
    let item = this.top;
    let links = 0;
    const parts = path.split("/").reverse();
    for (let part = parts.pop(); part !== undefined; part = parts.pop()) {
      if (part === "" || part === ".") continue;
      if (item === this.top && part === "dev" && parts.length === 1 && parts[0] === "null") return "/dev/null";
      const next = part === ".." ? (item.parent ?? item) : item.children?.get(part);
      if (!next) return undefined;
      const entry = next.name === undefined ? undefined : this.tree.entries.get(next.name);
      if (entry?.kind !== "symlink") item = next;
      else if (++links > mostLinks) return undefined;
      else {
        parts.push(...entry.target.split("/").reverse());
        if (entry.target.startsWith("/")) item = this.top;
      }
    }
    return item;
  }

  private namesIn(folder: string): string[] {
    const item = this.resolve(folder);
    return typeof item === "object" ? [...(item.children?.keys() ?? [])] : [];
  }

  /** The paths, other than folders, that match an absolute pattern. */
  glob(pattern: string): string[] {
    let paths = [""];
    for (const part of pattern.split("/").filter(Boolean)) {
      const matches: string[] = [];
      for (const folder of paths) {
        for (const name of this.namesIn(folder)) if (matchesWildcard(part, name)) matches.push(`${folder}/${name}`);
        if (matches.length > this.limits.readFiles) {
          throw pastLimit(this.tree.label, `more than ${this.limits.readFiles} paths match ${pattern}`);
        }
      }
      paths = matches;
    }
    return paths.filter((path) => this.namesIn(path).length === 0).sort();
  }

  private fileName(path: string): string | undefined {
    const item = this.resolve(path);
    if (typeof item !== "object" || item.name === undefined) return undefined;
    const entry = this.tree.entries.get(item.name);
    const name = entry?.kind === "hardlink" ? entry.target : item.name;
    return this.tree.entries.get(name)?.kind === "file" ? name : undefined;
  }

  /** Leaves out what is no file of the input. A link to /dev/null reads as an empty file, which masks just as well. */
  async read(paths: string[]): Promise<Map<string, HeldFile>> {
    const names = paths.map((path) => this.fileName(path));
    const contents = await this.tree.read(names.filter((name) => name !== undefined));
    const files = new Map<string, HeldFile>();
    for (const [index, path] of paths.entries()) {
      const name = names[index];
      const content = name === undefined ? undefined : contents.get(name);
      if (content) files.set(path, { content, source: this.tree.sourceOf(name!) });
      else if (this.resolve(path) === "/dev/null") {
        files.set(path, { content: Buffer.alloc(0), source: `${this.sourceOf(path)}, a link to /dev/null` });
      }
    }
    return files;
  }

  /** The path of the file to which a path leads, if its last part is a symbolic link. */
  linkTarget(path: string): string | undefined {
    const [folder, target] = [this.resolve(posix.dirname(path)), this.resolve(path)];
    if (typeof folder !== "object" || typeof target !== "object") return undefined;
    const isLink = folder.children?.get(posix.basename(path)) !== target;
    return isLink && target.name ? this.pathOf(target.name) : this.links.get(path);
  }

  sourceOf(path: string): string {
    return this.tree.sourceOf(this.nameAt(path));
  }

  account(path: string): void {
    this.accounted.add(this.nameAt(path)).add(this.fileName(path) ?? "");
  }
}

/** Undefined if the tree mirrors no node's root. */
export function findRoot(tree: Tree, limits: ReadLimits): Root | undefined {
  const found = new Set<string>();
  for (const name of tree.entries.keys()) {
    const prefix = topFolder.exec(name)?.[1];
    if (prefix !== undefined && !isMacMetadata(name)) found.add(prefix);
  }
  const [prefix, ...deeper] = [...found].sort((a, b) => a.length - b.length);
  if (prefix === undefined) return undefined;
  const other = deeper.find((candidate) => !candidate.startsWith(prefix));
  if (other) throw new UsageError(`${tree.label}: it holds several nodes, such as ${prefix} and ${other}. Give one.`);
  return new Root(tree, prefix, limits);
}
