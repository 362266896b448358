import type { Settings } from "./config.js";
import type { Connections } from "./connections.js";
import type { Hits } from "./faults/injector.js";
import type { Limits } from "./limits.js";
import type { ProxyRecord, RecordLog } from "./records.js";
import type { Resolver } from "./upstream.js";

/** Each method is called once for a request, with a copy of its record. */
export interface Observer {
  /** The decision is final. For an allowed request, the origin has not been dialled yet. */
  decided?(record: ProxyRecord): void;
  ended?(record: ProxyRecord): void;
}

export interface ProxyState {
  settings: Settings;
  readonly log: RecordLog;
  readonly hits: Hits;
  readonly connections: Connections;
  readonly limits: Limits;
  readonly resolve: Resolver;
  readonly localAddress?: string;
  readonly observer?: Observer;
}
