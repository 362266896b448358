import type { Readable } from "node:stream";
import type { Observer, ProxyRecord } from "./records.js";

/** One request, from its head to its last byte. It keeps the request's record up to date. */
export class Exchange {
  readonly record: ProxyRecord;
  #cleanUps: (() => void)[] = [];
  #ending?: AbortController;
  #decided = false;
  readonly #observer?: Observer;

  constructor(record: ProxyRecord, observer?: Observer) {
    this.record = record;
    this.#observer = observer;
  }

  get ended(): boolean {
    return this.record.endedAt !== undefined;
  }

  /** Aborts when the request ends. */
  get signal(): AbortSignal {
    if (!this.#ending) {
      const ending = (this.#ending = new AbortController());
      this.onEnd(() => ending.abort());
    }
    return this.#ending.signal;
  }

  /** Says that the record's decision is final. */
  decided(): void {
    if (!this.#decided) this.#observer?.decided?.({ ...this.record });
    this.#decided = true;
  }

  answered(status: number): void {
    if (this.ended) return;
    this.record.status = status;
    this.record.lastActiveAt = Date.now();
  }

  /** Keeps the first error, since later ones follow from it. */
  failed(error: string): void {
    if (!this.ended) this.record.error ??= error;
  }

  /** Counts what flows from `source`. This starts the flow, so pipe it in the same tick. */
  meter(source: Readable, direction: "bytesUp" | "bytesDown"): void {
    source.on("data", (chunk: Buffer) => this.count(direction, chunk.length));
  }

  count(direction: "bytesUp" | "bytesDown", bytes: number): void {
    if (this.ended) return;
    this.record[direction] += bytes;
    this.record.lastActiveAt = Date.now();
  }

  onEnd(cleanUp: () => void): void {
    if (this.ended) cleanUp();
    else this.#cleanUps.push(cleanUp);
  }

  end(): void {
    if (this.ended) return;
    this.record.endedAt = this.record.lastActiveAt = Date.now();
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
    this.decided();
    this.#observer?.ended?.({ ...this.record });
  }
}
