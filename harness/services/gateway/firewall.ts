import { familyOf, ipv4Of, type Family } from "../families.js";
import type { AddressPlan, LabNetwork } from "../protocol.js";
import { runProgram } from "../run-program.js";
import { parseAttempts, type ConnectionAttempt } from "./attempts.js";
import { Nft } from "./nft.js";
import { nftChanges, elementsFor, ruleset, tableOf, type Elements } from "./ruleset.js";

/** Runs `work` one call at a time. Callers that arrive while it runs share the next call. */
function batched<T>(work: () => Promise<T>): () => Promise<T> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  return () => {
    next ??= running.then(() => {
      next = undefined;
      return work();
    });
    running = next.catch(() => undefined);
    return next;
  };
}

const idOf = ({ source, verdict, key }: ConnectionAttempt): string =>
  `${tableOf(familyOf(source))} ${verdict} { ${key} }`;

/** The gateway's nftables rules, and the kernel's record of the connections that met them. */
export class Firewall {
  private readonly nft = new Nft();
  private readonly installed: Family[] = [];
  private applied: Elements = new Map();
  private known = new Map<string, ConnectionAttempt>();
  private readonly forgotten: ConnectionAttempt[] = [];

  constructor(private readonly labs: () => LabNetwork[]) {}

  async install(family: Family, plan: AddressPlan): Promise<void> {
    await runProgram("nft", ["-f", "-"], ruleset(family, plan));
    this.installed.push(family);
  }

  /** Brings the kernel in line with the labs. */
  readonly apply = batched(async () => {
    const wanted = elementsFor(this.installed, this.labs());
    const deletions = this.forgotten.splice(0).map((attempt) => `delete element ${idOf(attempt)}`);
    const commands = [...nftChanges(this.applied, wanted), ...deletions];
    if (commands.length > 0) await this.nft.run(commands);
    this.applied = wanted;
  });

  /** Every attempt made before this call. */
  readonly attempts = batched(async () => {
    // `list sets` would give those of every table.
    const list = async (family: Family): Promise<ConnectionAttempt[]> =>
      parseAttempts(await this.nft.run([`list table ${tableOf(family)}`]), Date.now());
    const listed = (await Promise.all(this.installed.map(list))).flat();
    const withFirstTimes = (attempt: ConnectionAttempt): ConnectionAttempt => ({
      ...(this.known.get(idOf(attempt)) ?? attempt),
      packets: attempt.packets,
    });
    this.known = new Map(listed.map((attempt) => [idOf(attempt), withFirstTimes(attempt)]));
    return [...this.known.values()];
  });

  /** Clears what removed nodes left, so that their addresses can be used again. */
  async forget(addresses: readonly string[]): Promise<void> {
    const attempts = await this.attempts();
    this.forgotten.push(...attempts.filter(({ source }) => addresses.includes(ipv4Of(source))));
    await this.apply();
  }
}
