import type { CellProxy, CellProxyOptions } from "../cell-proxy.js";

export function startSquid(options: CellProxyOptions): Promise<CellProxy> {
  return Promise.reject(new Error(`No Squid for ${options.host} yet.`));
}
