import { attemptLifetimeHours, firewallVerdicts, type FirewallVerdict } from "./ruleset.js";

/** A connection that a node tried to open through the firewall. */
export interface ConnectionAttempt {
  /** The element as nft spells it. */
  key: string;
  verdict: FirewallVerdict;
  source: string;
  destination: string;
  port: number;
  packets: number;
  at: number;
  /** When a listing first showed it. */
  noticedAt: number;
}

const milliseconds: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const element = /(([\da-f.:]+) \. \d+ \. ([\da-f.:]+) \. (\d+)) ([^,}]*)/g;

function parseDuration(text: string): number {
  const parts = [...text.matchAll(/(\d+)(ms|[dhms])/g)];
  return parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (milliseconds[unit] ?? 0), 0);
}

/** Reads the text of `nft list sets`. Its JSON form would round the times to seconds. */
export function parseAttempts(listing: string, listedAt: number): ConnectionAttempt[] {
  return listing.split(/^\s*(?=set |map |chain )/m).flatMap((block) => {
    const verdict = firewallVerdicts.find((name) => block.startsWith(`set ${name} `));
    if (!verdict) return [];
    return [...block.matchAll(element)].map(([, key = "", source = "", destination = "", port, rest = ""]) => {
      const age = attemptLifetimeHours * 3_600_000 - parseDuration(/expires (\S+)/.exec(rest)?.[1] ?? "");
      const packets = Number(/packets (\d+)/.exec(rest)?.[1]);
      return {
        key,
        verdict,
        source,
        destination,
        port: Number(port),
        packets,
        at: listedAt - age,
        noticedAt: listedAt,
      };
    });
  });
}
