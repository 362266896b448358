import type { Places } from "./places.js";

/** A Kubernetes distribution that starts a runtime of its own, with the variables of its usual files. */
export interface Distribution {
  name: string;
  places: Places;
  /** For such a file that was sent without its path: the folder that goes with each of its usual names. */
  foldersByName: [name: RegExp, folder: string][];
  /** Under any other name: a line that gives it away, and where it is then taken to be. */
  sign: { line: RegExp; path: string };
  /** The variables that the runtime gets from such a file otherwise than systemd would read them. */
  respelt(content: Buffer): { name: string; value: string; line: number }[];
  /** In words, to follow "It has the lines of FILE". */
  howRespelt: string;
  /** Whether systemd reads the file too, so that what is respelt only adds to it. */
  readBySystemd: boolean;
}
