import type { FailureKind } from "../../evidence/failure-kinds.js";
import type { CauseCode } from "../causes/table/index.js";
import type { MachineFaults } from "../setup.js";

/** The cause of each fault that the lab can give a machine, and the ways in which a pull fails by it. */
export const machineCauses: Record<keyof MachineFaults, { code: CauseCode; failures: FailureKind[] }> = {
  deadResolver: { code: "no-resolver", failures: ["dns-failure", "proxy-unreachable"] },
  noIpv6: { code: "ipv6-unreachable", failures: ["network-unreachable", "address-unavailable", "proxy-unreachable"] },
  ownRule: {
    code: "connection-forbidden",
    failures: ["connection-refused", "dial-timeout", "network-unreachable", "proxy-unreachable", "unknown"],
  },

  fullDisk: { code: "disk-full", failures: ["disk-full"] },
};
