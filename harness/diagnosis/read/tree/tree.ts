export type TreeEntry =
  | { kind: "file" | "special" }
  | { kind: "symlink"; target: string }
  /** Its target is another entry's name. */
  | { kind: "hardlink"; target: string };

/** The files of a folder, an archive or a wrapper. Names are relative, and folders are only implied. */
export interface Tree {
  label: string;
  entries: Map<string, TreeEntry>;
  /** Notes on what could not be listed. */
  skipped: string[];
  sourceOf(name: string): string;
  /** The result holds at least these entries, which must be files. */
  read(names: string[]): Promise<Map<string, Buffer>>;
}

export interface HeldFile {
  content: Buffer;
  source: string;
}

/** The files that a wrapper holds, by their absolute paths. */
export function heldTree(label: string, files: Map<string, HeldFile>): Tree {
  const contents = new Map([...files].map(([path, { content }]) => [path.slice(1), content]));
  return {
    label,
    entries: new Map([...contents.keys()].map((name) => [name, { kind: "file" }])),
    skipped: [],
    sourceOf: (name) => files.get(`/${name}`)?.source ?? label,
    read: () => Promise.resolve(contents),
  };
}
