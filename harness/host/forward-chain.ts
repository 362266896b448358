import { spawnSync } from "node:child_process";
import { delimiter } from "node:path";
import { programFolders } from "../engine/private/programs.js";
import type { HostFinding, ReadText } from "./host-checks.js";

const acceptBridged = "-m physdev --physdev-is-bridged -j ACCEPT";

/** The FORWARD chain as each of the two back ends holds it. Listing the legacy one would load it, if it is not in use. */
export function listForwardChains(read: ReadText): Record<string, string> {
  const programs = [
    "iptables-nft",
    ...(/^filter$/m.test(read("/proc/net/ip_tables_names")) ? ["iptables-legacy"] : []),
  ];
  const options = { encoding: "utf8", env: { PATH: programFolders().join(delimiter) }, timeout: 10_000 } as const;
  return Object.fromEntries(programs.map((name) => [name, spawnSync(name, ["-S", "FORWARD"], options).stdout ?? ""]));
}

function dropsBridged(chain: string): boolean {
  const decisive = new RegExp(`^-A FORWARD (${acceptBridged}|-j (ACCEPT|DROP|REJECT)\\b)`, "m").exec(chain);
  return decisive ? !decisive[0].endsWith("ACCEPT") : /^-P FORWARD DROP/m.test(chain);
}

/** For the private engine, which adds no firewall rules of its own. */
export function checkForwarding(read: ReadText, chains: Record<string, string>): HostFinding {
  const subject = "firewall";
  const filtersBridges = read("/proc/sys/net/bridge/bridge-nf-call-iptables").trim() === "1";
  const [program] = Object.entries(chains).find(([, chain]) => dropsBridged(chain)) ?? [];
  if (!filtersBridges || !program) return { subject, level: "ok", detail: "iptables does not drop bridged traffic" };
  return {
    subject,
    level: "problem",
    detail: "the FORWARD chain drops bridged traffic, so the lab's containers cannot reach each other",
    remedy: `Start the system's Docker, which adds its own rules, or: sudo ${program} -I FORWARD ${acceptBridged}`,
  };
}
