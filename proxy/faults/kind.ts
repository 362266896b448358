import type { Refusal } from "../refusal-modes.js";

export type Bytes = AsyncIterable<Buffer>;

/** How a fault waits. Both reject once the request is over, so a fault never outlives it. */
export interface Waits {
  sleep(ms: number): Promise<void>;
  untilClientLeaves(): Promise<never>;
}

/** One type of fault. Each call of `onRequest`, `onHeaders` or `onBody` is one hit. */
export interface FaultKind<Settings> {
  /** The names of its own settings. */
  settings: (keyof Settings & string)[];
  /** Throws when a setting is bad. */
  check(settings: Settings): void;
  describe(settings: Settings): string;
  /** Before the origin is dialled. A refusal is sent in the origin's place. */
  onRequest?(settings: Settings, waits: Waits): Promise<Refusal | void> | Refusal;
  /** Before the head of the answer is passed on. */
  onHeaders?(settings: Settings, waits: Waits): Promise<void>;
  /** How many bytes pass untouched before `onBody`, which a body no longer than this never reaches. */
  startsAfter?(settings: Settings): number;
  /** Gives what to send in place of the `rest` of the body. Throwing cuts the connection. */
  onBody?(settings: Settings, rest: Bytes, waits: Waits): Bytes | Promise<never>;
}

/** Ends a transfer on purpose. */
export class Cut extends Error {}
