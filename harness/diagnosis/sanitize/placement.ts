import { filesMatching } from "../../formats/wildcard.js";
import type { NodeFile } from "../customer.js";
import type { Setup } from "../setup.js";
import { isWritablePath, toMoved, type Destinations } from "./destinations.js";
import type { FileDraft } from "./draft.js";
import type { HarmlessList, LeftOut } from "./settings.js";

export interface FileFormat {
  clean(draft: FileDraft, file: NodeFile, placement: FilePlacement): void;
  /** A second look, at the finished file. */
  isSafe?(file: NodeFile, placement: FilePlacement): boolean;
}

export type PlacedFile = NodeFile & { format: FileFormat; original: string };

/** What a runtime tells the sanitiser about itself. */
export interface RuntimeSanitizer {
  /** What its package puts in its data folders. */
  packagedFiles: string[];
  /** For a file in one of its own roles. Undefined if it may not be written there. */
  formatAt(file: NodeFile, placement: FilePlacement): FileFormat | undefined;
  /** Moves what its configs name and the lab cannot have in place. Returns the files of ours that start it. */
  prepare(placement: FilePlacement): NodeFile[];
  /** What this pull reads of its own configs and flags, and the sanitized files lack. */
  leftOut(setup: Setup, inLab: readonly NodeFile[]): LeftOut[];
  /** Set if it reads `Customer.clusterSettings`. */
  harmlessInClusterConfig?: HarmlessList;
}

/** Where each of the customer's files goes in the lab, and as what it is read there. */
export class FilePlacement {
  readonly placed: PlacedFile[] = [];
  /** The paths of the lab's own files among them. */
  readonly reserved: string[] = [];
  /** In words: where the lab differs from the node, other than by a setting that is left out. */
  readonly notes: string[] = [];

  constructor(
    readonly given: readonly NodeFile[],
    readonly destinations: Destinations,
  ) {}

  has(path: string): boolean {
    return this.placed.some((file) => file.path === path);
  }

  /** Whether it was placed: the first file at a path keeps it. */
  place(file: NodeFile, format: FileFormat, path = file.path): boolean {
    if (this.has(path) || !isWritablePath(path)) return false;
    this.placed.push({ ...file, path, format, original: file.path });
    return true;
  }

  move(file: NodeFile, format: FileFormat): string {
    const path = toMoved(file.path);
    if (this.place(file, format, path)) this.notes.push(`${file.path}: its location: the lab has it at ${path}`);
    return path;
  }

  /** The format of each file that some program could take a pattern to match. A file of the lab's own has none. */
  formatsWithin(pattern: string): (FileFormat | undefined)[] {
    // Go's * matches a leading dot, and the C library's ? can match one byte of a letter.
    const undotted = this.placed.map((file) => ({ ...file, path: file.path.replace(/\/\.(?=[^/]*$)/, "/_") }));
    const own = this.reserved.filter((path) => !this.has(path)).map((path) => ({ path, format: undefined }));
    return filesMatching(pattern.replaceAll("?", "*"), [...this.placed, ...undotted, ...own]).map(
      ({ format }) => format,
    );
  }
}
