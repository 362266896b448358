import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Exchange } from "../exchange.js";
import { matches } from "../pattern.js";
import type { Refusal } from "../refusal-modes.js";
import { passes } from "../request-filter.js";
import type { Subject } from "../rules.js";
import { type CheckedFault, describeFault } from "./index.js";
import { type Bytes, Cut, type Waits } from "./kind.js";

/** How often each fault has fired, by id. */
export type Hits = Map<string, number>;

/** Fires the faults that concern one request, in the order of the configuration. */
export class Injector {
  readonly #faults: CheckedFault[];
  readonly #waits: Waits;

  constructor(
    faults: CheckedFault[],
    subject: Subject,
    private readonly hits: Hits,
    private readonly exchange: Exchange,
    client: Socket,
  ) {
    this.#faults = faults.filter(
      (entry) => matches(entry.pattern, subject) && passes(entry.fault, subject.request) && !this.#isSpent(entry),
    );
    this.#waits = {
      sleep: (ms) => sleep(ms, undefined, { signal: exchange.signal }),
      untilClientLeaves: () =>
        new Promise((_, reject) => {
          const left = (): void => reject(new Cut());
          if (client.readableEnded) left();
          client.once("end", left);
          exchange.onEnd(left);
        }),
    };
  }

  get touchesAnswer(): boolean {
    return this.#faults.some(({ kind }) => kind.onHeaders !== undefined || kind.onBody !== undefined);
  }

  async onRequest(): Promise<Refusal | undefined> {
    for (const entry of this.#faults) {
      const refusal =
        entry.kind.onRequest && this.#fire(entry) && (await entry.kind.onRequest(entry.fault, this.#waits));
      if (refusal) return refusal;
    }
    return undefined;
  }

  async onHeaders(): Promise<void> {
    for (const entry of this.#faults) {
      if (entry.kind.onHeaders && this.#fire(entry)) await entry.kind.onHeaders(entry.fault, this.#waits);
    }
  }

  onBody(body: Bytes): Bytes {
    return this.#faults.reduce((bytes, entry) => (entry.kind.onBody ? this.#alter(bytes, entry) : bytes), body);
  }

  async *#alter(body: Bytes, entry: CheckedFault): Bytes {
    const { fault, kind } = entry;
    const chunks = body[Symbol.asyncIterator]();
    let untouched = kind.startsAfter?.(fault) ?? 0;
    for (let next = await chunks.next(); !next.done; next = await chunks.next()) {
      const before = next.value.subarray(0, untouched);
      untouched -= before.length;
      if (before.length > 0) yield before;
      if (before.length === next.value.length) continue;
      const rest = resume(next.value.subarray(before.length), chunks);
      return yield* kind.onBody && this.#fire(entry) ? await kind.onBody(fault, rest, this.#waits) : rest;
    }
  }

  #isSpent({ fault }: CheckedFault): boolean {
    return (this.hits.get(fault.id) ?? 0) >= (fault.times ?? Infinity);
  }

  /** Checks `times` again, since requests that run side by side share it. */
  #fire(entry: CheckedFault): boolean {
    if (this.exchange.ended || this.#isSpent(entry)) return false;
    const { record } = this.exchange;
    this.hits.set(entry.fault.id, (this.hits.get(entry.fault.id) ?? 0) + 1);
    record.faults = [...(record.faults ?? []), describeFault(entry.fault)];
    record.lastActiveAt = Date.now();
    return true;
  }
}

async function* resume(first: Buffer, others: AsyncIterator<Buffer>): Bytes {
  yield first;
  yield* { [Symbol.asyncIterator]: () => others };
}
