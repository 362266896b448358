import type { FileRole, RuntimeService } from "./customer.js";

/** A file that was sent without its path on the node. */
export interface SentFile {
  /** Where it lay in the input. Its last folders may be the node's. */
  path: string;
  /** The file's name, without the `.txt` or ` (1)` that a mail program or a browser adds. */
  name: string;
  content: Buffer;
}

/** How one kind of a runtime's files is known when it is sent without its path, and where it then belongs. */
export interface LooseKind {
  role: FileRole;
  /** Names that tell the kind by themselves. */
  name?: RegExp;
  /** Names that tell it only if the lines are of its role too: `containerd` may be the program. */
  likelyName?: RegExp;
  /** A line that gives it away under any name, even if the file is broken. Lines come trimmed. */
  sign?: RegExp;
  /** `runtime` is the one that is taken to pull, for a kind that several have. Undefined if the place cannot be told. */
  place(file: SentFile, runtime: RuntimeService): string | undefined;
}
