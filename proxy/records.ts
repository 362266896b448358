import type { RefusalMode } from "./refusal-modes.js";

export interface ProxyRecord {
  id: number;
  /** The client's address. */
  client: string;
  /** Empty, like `host`, when it could not be read; `port` is then 0. */
  method: string;
  host: string;
  port: number;
  /** Plain and decrypted requests only. The query is left out, since signed URLs keep their secrets there. */
  path?: string;
  decision: "allowed" | "denied" | "unauthenticated" | "malformed";
  /** The deciding rule in words, or the rules when none matched. */
  rule: string;
  /** The login that the proxy accepted. */
  user?: string;
  /** Set on a decrypted request, and on the CONNECT that carried it. */
  intercepted?: boolean;
  /** How a rule, a missing login or a fault refused it. */
  refusal?: RefusalMode;
  /** The faults that fired on it, in words. */
  faults?: string[];
  /** What the client was answered. */
  status?: number;
  /** Bytes relayed: all that an opaque tunnel carried, or the bodies of a request that was read. */
  bytesUp: number;
  bytesDown: number;
  /** Times are epoch milliseconds. */
  startedAt: number;
  lastActiveAt: number;
  endedAt?: number;
  error?: string;
}

export type RequestFacts = Pick<
  ProxyRecord,
  "client" | "method" | "host" | "port" | "path" | "decision" | "rule" | "user" | "intercepted"
>;

/** The newest records. Past the limit, finished requests are forgotten before open ones. */
export class RecordLog {
  readonly #records = new Set<ProxyRecord>();
  readonly #limit: number;
  #nextId = 1;

  constructor(limit: number) {
    this.#limit = limit;
  }

  open(facts: RequestFacts): ProxyRecord {
    if (this.#records.size >= this.#limit) this.#forgetOne();
    const now = Date.now();
    const record = { id: this.#nextId++, ...facts, bytesUp: 0, bytesDown: 0, startedAt: now, lastActiveAt: now };
    this.#records.add(record);
    return record;
  }

  snapshot(): ProxyRecord[] {
    return Array.from(this.#records, (record) => ({ ...record }));
  }

  #forgetOne(): void {
    let oldest: ProxyRecord | undefined;
    for (const record of this.#records) {
      oldest ??= record;
      if (record.endedAt === undefined) continue;
      oldest = record;
      break;
    }
    if (oldest) this.#records.delete(oldest);
  }
}

/** Each method is called once for a request, with a copy of its record. */
export interface Observer {
  /** The decision is final. For an allowed request, the origin has not been dialled yet. */
  decided?(record: ProxyRecord): void;
  ended?(record: ProxyRecord): void;
}
