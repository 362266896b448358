import type { Command, RunOptions, RunOutcome } from "../node/commands.js";
import type { Egress } from "../evidence/network-terms.js";

/** A `GenericContainer` or a module, not yet started. It is named by its shape, so that a project needs no testcontainers to compile. */
export interface UnstartedContainer<Started = unknown> {
  start(): Promise<Started>;
  withNetworkMode(networkMode: string): unknown;
}

export interface AttachOptions {
  /** What the firewall does with the container's direct traffic. `drop` unless given. */
  egress?: Egress;
  /** The name by which the lab's nodes and containers find it. `container`, `container2` and so on unless given. */
  name?: string;
}

/**
 * Your container, running behind the lab's firewall without the `NET_RAW` capability. What it sends while it starts
 * belongs to no step. It is removed with the lab.
 */
export interface LabContainer<Started = unknown> {
  readonly name: string;
  readonly address: string;
  /**
   * What the container's own `start()` returned. Its host and ports work from inside the lab, and not from the test.
   * Its `exec()`, `logs()`, `restart()`, `stop()` and copy methods work from the test. `exec()` is behind the firewall
   * too, but is not a step.
   */
  readonly started: Started;
  /**
   * Runs a command as a step. A list of words needs no shell in the image, and a line is given to its `sh`. A line with
   * a pipe gets `pipefail`, and needs `bash` if that `sh` lacks it. In an image with no shell, a command that passed
   * its deadline runs on until the lab closes.
   */
  run(command: Command, options?: Pick<RunOptions, "env" | "cwd" | "deadline">): Promise<RunOutcome>;
}
