import type { LabRecord, ProxyEntry } from "../protocol.js";
import { runProgram } from "../run-program.js";
import { parseAttempts, type ConnectionAttempt } from "./attempts.js";
import { attemptLifetimeHours } from "./ruleset.js";
import { managerClient } from "./squid/account.js";

const connection = "ip saddr . tcp sport . ip daddr . tcp dport";
const connectionType = "type ipv4_addr . inet_service . ipv4_addr . inet_service";

// The chain follows the firewall's own, so that it sees only what may reach the proxy.
function rules(table: string): string {
  return `
table ${table} {
  set down { type ipv4_addr . inet_service; }
  set rejected { ${connectionType}; flags dynamic, timeout; timeout ${attemptLifetimeHours}h; size 65535; }
  set ended { ${connectionType}; flags dynamic; size 65535; }
  chain refuse {
    tcp flags & (syn | ack) == syn add @rejected { ${connection} counter }
    tcp flags & syn == 0 add @ended { ${connection} }
    meta l4proto tcp reject with tcp reset
  }
  chain input {
    type filter hook input priority filter + 1; policy accept
    ip saddr != ${managerClient} ip daddr . tcp dport @down goto refuse
    # The kernel still holds what a killed Squid had written, and would deliver it after a short outage.
    ${connection} @ended tcp flags & syn == syn delete @ended { ${connection} } accept
    ${connection} @ended reject with tcp reset
  }
}`;
}

/** Refuses connections to one lab's proxies that are down, and records them. A lab with no outage has no such rules. */
export class Outages {
  private readonly table: string;
  private installed = false;
  private elements = "";
  private readonly known = new Map<string, ConnectionAttempt>();

  constructor(labId: string) {
    this.table = `ip outages_${labId}`;
  }

  async apply(proxies: readonly ProxyEntry[]): Promise<void> {
    const elements = proxies.flatMap(({ address, port, down }) => (down ? `${address} . ${port}` : [])).join(", ");
    if (elements === this.elements) return;
    const commands = [
      this.installed ? `flush set ${this.table} down` : rules(this.table),
      elements && `add element ${this.table} down { ${elements} }`,
    ];
    await runProgram("nft", ["-f", "-"], commands.join("\n"));
    this.installed = true;
    this.elements = elements;
  }

  async attempts(): Promise<ConnectionAttempt[]> {
    if (!this.installed) return [];
    const listing = await runProgram("nft", ["--numeric-protocol", `list table ${this.table}`]);
    for (const attempt of parseAttempts(listing, Date.now())) {
      this.known.set(attempt.key, { ...(this.known.get(attempt.key) ?? attempt), packets: attempt.packets });
    }
    return [...this.known.values()];
  }

  async remove(): Promise<void> {
    if (!this.installed) return;
    this.installed = false;
    await runProgram("nft", [`delete table ${this.table}`]);
  }
}

/** The sender chose the proxy, so its route is the proxy, although the proxy never learnt where it wanted to go. */
export function fromRefusedAttempt({ source, port, at, packets }: ConnectionAttempt, host: string): LabRecord {
  const refusal = { request: "SYN", answer: "rejected", rule: "the proxy is down", blocked: true };
  return { seenBy: "proxy", sender: source, at, host, port, ...refusal, packets };
}
