import type { Settings } from "./config.js";
import type { Connections } from "./connections.js";
import type { Hits } from "./faults/injector.js";
import type { Limits } from "./limits.js";
import type { Observer, RecordLog } from "./records.js";
import type { Resolver } from "./upstream.js";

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
