import type { Command, RunOptions, RunOutcome } from "../node/commands.js";
import type { Egress } from "../evidence/network-terms.js";

/** A `GenericContainer` that has not been started. It is named by its shape, so that a project needs no testcontainers to compile. */
export interface UnstartedContainer {
  start(): Promise<unknown>;
  withNetworkMode(networkMode: string): unknown;
}

export interface AttachOptions {
  /** What the firewall does with the container's direct traffic. `drop` unless given. */
  egress?: Egress;
  /** The name by which the lab's nodes and containers find it. `container`, `container2` and so on unless given. */
  name?: string;
}

/** The user's container, running behind the lab's firewall. It is removed with the lab. */
export interface LabContainer {
  readonly name: string;
  readonly address: string;
  /** A step. A list of words needs no shell in the image, and a line is given to its `sh`. */
  run(command: Command, options?: Pick<RunOptions, "env" | "cwd" | "deadline">): Promise<RunOutcome>;
}
