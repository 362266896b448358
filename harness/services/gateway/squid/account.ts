// Reads Squid's own account of its requests: the access log for those that ended, the cache manager for the rest.
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { ProxyRecord } from "../../../../proxy/index.js";
import { parseConnectTarget, parseHttpTarget } from "../../../../proxy/request-target.js";

/** No node can send from this address. */
export const managerClient = "127.0.0.1";

export const logFormat = "%>a %>p %tS %ts.%03tu %Ss %>Hs %>st %<st %#{rule}note %#rm %ru";

/** `key` is the same for a request while it is open and once it has ended. */
export type Sighting = Omit<ProxyRecord, "id" | "lastActiveAt"> & { key: string };

function milliseconds(seconds: string): number {
  return Number(seconds.replace(/\.(\d{3})\d*$/, "$1"));
}

function targetOf(url: string): Pick<ProxyRecord, "host" | "port" | "path"> {
  const plain = parseHttpTarget(url);
  if (plain) return { host: plain.host, port: plain.port, path: plain.path.split("?")[0] };
  return parseConnectTarget(url) ?? { host: "", port: 0 };
}

function rulingOf(code: string, status: number, note: string, url: string): Pick<ProxyRecord, "decision" | "rule"> {
  if (url.startsWith("error:")) return { decision: "malformed", rule: url };
  const refused = code.startsWith("TCP_DENIED");
  if (refused && status === 407) return { decision: "unauthenticated", rule: "no login, or a wrong one" };
  return { decision: refused && status === 403 ? "denied" : "allowed", rule: Buffer.from(note, "hex").toString() };
}

export function parseAccessLog(log: string): Sighting[] {
  // The last piece is empty, or a line that is still being written.
  const lines = log.split("\n").slice(0, -1);
  return lines.flatMap((line) => {
    const [client = "", port, start = "", end = "", code = "", status, up, down, note = "", method = "", url = ""] =
      line.split(" ");
    // A connection on which nothing was asked.
    if (url === "error:transaction-end-before-headers") return [];
    return {
      key: `${client}:${port} ${milliseconds(start)}`,
      client,
      method: url.startsWith("error:") ? "" : method,
      ...targetOf(url),
      ...rulingOf(code, Number(status), note, url),
      status: Number(status) || undefined,
      bytesUp: Number(up) || 0,
      bytesDown: Number(down) || 0,
      startedAt: milliseconds(start),
      endedAt: milliseconds(end),
    };
  });
}

/** The cache manager names neither the method, the rule nor the status. A tunnel that has sent anything has sent its 200. */
export function parseActiveRequests(report: string): Sighting[] {
  return report.split("\n\n").flatMap((block) => {
    const field = (pattern: RegExp): string => pattern.exec(block)?.[1] ?? "";
    const remote = field(/^\tremote: (\S+)/m);
    const [client = ""] = remote.split(":");
    if (!client || client === managerClient) return [];
    const target = targetOf(field(/^uri (\S+)/m));
    const startedAt = milliseconds(field(/^start (\S+)/m));
    const bytesDown = Number(field(/^out\.offset \d+, out\.size (\d+)/m));
    return {
      key: `${remote} ${startedAt}`,
      client,
      method: target.path ? "HTTP" : "CONNECT",
      ...target,
      decision: "allowed",
      rule: "",
      status: field(/^logType (\S+)/m) === "TCP_TUNNEL" && bytesDown > 0 ? 200 : undefined,
      bytesUp: 0,
      bytesDown,
      startedAt,
    };
  });
}

export async function askActiveRequests(host: string, port: number): Promise<string> {
  const path = "/squid-internal-mgr/active_requests";
  const request = get({ host, port, path, localAddress: managerClient, agent: false });
  const [response] = (await once(request, "response")) as [IncomingMessage];
  const report = await text(response);
  if (response.statusCode !== 200) throw new Error(`Squid's cache manager answered ${response.statusCode}.`);
  return report;
}

/** Squid does not say when a request was last active, so that is worked out from one look to the next. */
export class SquidLedger {
  private readonly known = new Map<string, ProxyRecord>();

  update(sightings: readonly Sighting[], now: number): ProxyRecord[] {
    for (const [key, sighting] of new Map(sightings.map(({ key, ...sighting }) => [key, sighting]))) {
      const before = this.known.get(key);
      const wasIdle = before?.status !== undefined && before.bytesDown === sighting.bytesDown;
      const stillWaits = before && sighting.bytesDown === 0;
      const lastActiveAt = wasIdle || stillWaits ? before.lastActiveAt : (sighting.endedAt ?? now);
      this.known.set(key, { ...sighting, id: before?.id ?? this.known.size + 1, lastActiveAt });
    }
    return [...this.known.values()];
  }
}
