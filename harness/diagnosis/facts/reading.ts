// What a row of the table of facts is given, and what it gives back.
import ipaddr from "ipaddr.js";
import type { LoggedFailure } from "../read/log/index.js";
import type { Network, Setup } from "../setup.js";
import type { FactLine, Facts } from "./facts.js";

/** The machine to which the node itself connects: the proxy, or else a registry. */
export interface Hop {
  host: string;
  port: number;
  /** Undefined if nothing shows it. */
  address?: string;
  isUdp?: boolean;
}

export interface Reading {
  facts: Facts;
  setup: Setup;
  hop: Hop;
  /** Set if the row can give this error. Without it, the row reports any fault that would stop a pull. */
  error?: LoggedFailure;
}

export interface Shown {
  /** The fact, in sentences. */
  says: string;
  at?: Pick<FactLine, "file" | "line">;
  /** The fact leaves no doubt: it gives the error, or with no error it stops the pull. */
  isSure: boolean;
  /** The network in which a lab node fails in the same way. */
  replay?: (network: Network) => Network;
}

export function withMachine(faults: Network["machine"]): Shown["replay"] {
  return (network) => ({ ...network, machine: faults });
}

/** The prefix length of a CIDR or an address, if that holds the address. */
export function prefixHolding(range: string, address: string): number | undefined {
  const cidr = range.includes("/") ? range : `${range}/${range.includes(":") ? 128 : 32}`;
  if (!ipaddr.isValidCIDR(cidr) || !ipaddr.isValid(address)) return undefined;
  const [[base, bits], own] = [ipaddr.parseCIDR(cidr), ipaddr.parse(address)];
  return base.kind() === own.kind() && own.match(base, bits) ? bits : undefined;
}

export function hopInWords({ host, port, address }: Hop): string {
  return `port ${port} of ${host}${address && address !== host ? ` (${address})` : ""}`;
}
