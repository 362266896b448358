import { randomUUID } from "node:crypto";
import { createReadStream, mkdirSync } from "node:fs";
import { appendFile, rm } from "node:fs/promises";
import { pieceBytes } from "../../support/content.js";

/** Bytes on their way to or from the harness. They lie on the engine's disk, so their size costs no memory. */
export class Spool {
  private readonly folder: string;

  constructor(owner: string) {
    this.folder = `/var/spool/pullrig/${owner}`;
  }

  pathOf(name: string = randomUUID()): string {
    mkdirSync(this.folder, { recursive: true });
    return `${this.folder}/${name}`;
  }

  append(name: string, bytes: Buffer): Promise<void> {
    return appendFile(this.pathOf(name), bytes);
  }

  async *read(name: string, start: number, bytes: number): AsyncGenerator<Buffer> {
    if (bytes === 0) return;
    yield* createReadStream(this.pathOf(name), { start, end: start + bytes - 1, highWaterMark: pieceBytes });
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }
}
