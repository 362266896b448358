import type Docker from "dockerode";
import { pollFor } from "../support/deadline.js";
import type { Placement } from "../engine/container.js";
import { requireKnownOptions, UsageError } from "../support/errors.js";
import { checkCommand, takeRunStep, type Command, type RunOutcome } from "../node/commands.js";
import { deadlineSeconds } from "../node/duration.js";
import { commandSeconds } from "../node/machine.js";
import { assignmentsOf } from "../node/shell.js";
import type { LabForNode } from "../node/steps.js";
import type { SupervisedResult } from "../node/supervise.js";
import { shellLine, superviseIn } from "./exec.js";
import type { Holder } from "./holder.js";
import { startOn, type Definition } from "./library.js";
import { requireConfined } from "./refusals.js";
import { addTrust, trustVariables } from "./trust.js";
import type { LabContainer } from "./types.js";

export interface LabForGuest extends LabForNode {
  readonly shared: { placement: Placement; authority: { cert: string } };
}

/** Starts the user's container in the holder's network, and waits as its wait strategy says. */
export async function startGuest(
  call: string,
  definition: Definition,
  holder: Holder,
  lab: LabForGuest,
): Promise<Docker.Container> {
  const { docker } = lab.shared.placement.engine;
  let guest: Docker.Container | undefined;
  const started = startOn(docker, definition, {
    async create({ Env = [], ...options }) {
      // A subclass may have added settings since the first look.
      requireConfined(call, definition, docker);
      lab.redactor.learnFrom(Env.join("\n"));
      const { Config } = await docker.getImage(options.Image ?? "").inspect();
      const trust = trustVariables([...Env, ...(Config.Env ?? [])]);
      return (guest = await holder.createGuest({ ...options, Env: [...Env, ...trust] }));
    },
    async start(container) {
      await addTrust(container, definition.hostConfig, lab.shared.authority.cert);
      // Its first process must find the lab's rules in force.
      await lab.beginStep(holder);
      await container.start();
    },
  });
  await lab.watchdog.race(started);
  if (!guest) throw new UsageError(`The start() of the class given to ${call} made no container. Call super.start().`);
  return guest;
}

/** The user's container, once it runs. */
export class Guest implements LabContainer {
  readonly name: string;
  readonly address: string;

  constructor(
    private readonly container: Docker.Container,
    private readonly holder: Holder,
    private readonly lab: LabForGuest,
  ) {
    this.name = holder.name;
    this.address = holder.address;
  }

  async run(command: Command, options: Parameters<LabContainer["run"]>[1] = {}): Promise<RunOutcome> {
    requireKnownOptions("container.run()", options, ["env", "cwd", "deadline"]);
    const { container, holder, lab } = this;
    const { env, cwd } = options;
    const subject = checkCommand("container.run()", command, options);
    const words = typeof command === "string" ? shellLine(command) : command.map(String);
    const how = {
      seconds: deadlineSeconds(options),
      variables: assignmentsOf(env),
      cwd,
      watch: lab.watcherFor(holder),
    };
    await this.requireRunning();
    const run = (): Promise<SupervisedResult> => superviseIn(container, lab.watchdog, words, how);
    return lab.unreadFailures.handOver(takeRunStep(holder, lab, { subject, words, shell: { env } }, run));
  }

  /** Waits until the rest of the lab can connect to the port. A server that never listens is the user's fault. */
  async listensOn(port: number, seconds: number): Promise<void> {
    const dial = ["bash", "-c", `if : </dev/tcp/${this.address}/${port}; then echo open; fi`];
    const end = performance.now() + seconds * 1000;
    await pollFor(Infinity, `port ${port}`, async () => {
      await this.requireRunning();
      if (await this.holder.ask(dial)) return true;
      if (performance.now() < end) return false;
      throw new UsageError(
        `After ${seconds} s, nothing listens on port ${port} of "${this.name}". ` +
          "Have the server listen on 0.0.0.0, or give it longer with withStartupTimeout().",
      );
    });
  }

  private async requireRunning(): Promise<void> {
    const { State } = await this.lab.watchdog.wait(commandSeconds, "the engine to answer", this.container.inspect());
    if (State.Running) return;
    throw new UsageError(
      `The container "${this.name}" has ended with status ${State.ExitCode}. Give it a command that keeps running, such as ` +
        "`sleep infinity`, or read its output with withLogConsumer().",
    );
  }
}
