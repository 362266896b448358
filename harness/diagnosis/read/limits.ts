import { UsageError } from "../../support/errors.js";

const MiB = 2 ** 20;

export const defaultLimits = {
  /** The size of one archive, both as it is and unpacked. */
  archiveBytes: 16_384 * MiB,
  /** How many times its own size an archive may unpack to, once it is past `fileBytes`. */
  expansion: 500,
  zipBytes: 300 * MiB,
  mimeBytes: 50 * MiB,
  /** Archives, compressed files and MIME messages inside one input. */
  innerArchives: 50,
  /** The number of entries in one archive or folder. */
  entries: 1_000_000,
  /** The size of one file that is read, decoded or rendered. */
  fileBytes: 300 * MiB,
  /** The size of all the files that are read from one input. */
  readBytes: 600 * MiB,
  readFiles: 10_000,
  yamlBytes: 2 * MiB,
  /** The number of values in a YAML file, with every alias written out. */
  yamlValues: 1_000_000,
};

export type ReadLimits = typeof defaultLimits;

export function sizeInWords(bytes: number): string {
  return bytes < MiB ? `${bytes} bytes` : `${Math.round(bytes / MiB)} MiB`;
}

/** Unlike other problems, it ends the reading of its input at once. */
export class LimitError extends UsageError {}

export function pastLimit(where: string, what: string): LimitError {
  return new LimitError(
    `${where}: ${what}, which is the limit. Send only the runtime's files: see \`pullrig collect\`.`,
  );
}

/** Counts what one input puts into memory. */
export class Budget {
  private bytes = 0;
  private files = 0;

  constructor(readonly limits: ReadLimits) {}

  spend(where: string, bytes: number): void {
    const { fileBytes, readBytes, readFiles } = this.limits;
    this.bytes += bytes;
    if (bytes > fileBytes) throw pastLimit(where, `it is larger than ${sizeInWords(fileBytes)}`);
    if (this.bytes > readBytes) throw pastLimit(where, `the files to read come to over ${sizeInWords(readBytes)}`);
    if (++this.files > readFiles) throw pastLimit(where, `there are more than ${readFiles} files to read`);
  }
}
