import type { FailureKind } from "../../evidence/failure-kinds.js";
import { causeGroups, type CauseCode } from "../causes/table/index.js";
import { worded } from "../causes/table/signs.js";
import type { MachineFaults } from "../setup.js";

/** The cause of each fault that the lab can give a machine, and the ways in which a pull fails by it. */
export const machineCauses: Record<keyof MachineFaults, { code: CauseCode; failures: FailureKind[] }> = {
  deadResolver: { code: "no-resolver", failures: ["dns-failure", "proxy-unreachable"] },
  noIpv6: { code: "ipv6-unreachable", failures: ["network-unreachable", "address-unavailable", "proxy-unreachable"] },
  ownRule: {
    code: "connection-forbidden",
    failures: ["connection-refused", "dial-timeout", "network-unreachable", "proxy-unreachable", "unknown"],
  },
  narrowPath: { code: "packets-lost", failures: ["tls-timeout", "proxy-not-tls"] },
  fullDisk: { code: "disk-full", failures: ["disk-full"] },
};

export function tablesWords(code: CauseCode): { summary: string; fix: string } {
  const { summary, fix = "" } = causeGroups.flatMap(({ rows }) => rows).find((row) => row.code === code)!;
  return { summary: worded(summary), fix: worded(fix) };
}
