import type { ProxyRecord } from "../../../proxy/index.js";

/** Room for TLS's closing alert, and not for a request. */
const farewellBytes = 64;

/** An earlier step's tunnel that only closed in this one, as when a daemon restarts, is not this step's traffic. */
export function onlyClosed(before: ProxyRecord | undefined, now: ProxyRecord): boolean {
  if (!before || now.endedAt === undefined || now.status !== before.status) return false;
  // Squid tells what went up only once a tunnel has ended.
  const sent = before.bytesUp === 0 && before.bytesDown > 0 ? 0 : now.bytesUp - before.bytesUp;
  return Math.max(sent, now.bytesDown - before.bytesDown) <= farewellBytes;
}
