import type Docker from "dockerode";
import { pollFor } from "../support/deadline.js";
import type { Placement } from "../engine/container.js";
import type { Engine } from "../engine/connect.js";
import { refusal } from "../engine/sweep.js";
import { messageOf, requireKnownOptions, UsageError } from "../support/errors.js";
import { checkCommand, takeRunStep, type Command, type RunOutcome } from "../node/commands.js";
import { deadlineSeconds } from "../node/duration.js";
import { commandSeconds } from "../node/machine.js";
import { assignmentsOf } from "../node/shell.js";
import type { LabForNode } from "../node/steps.js";
import type { SupervisedResult } from "../node/supervise.js";
import { shellLine, superviseIn } from "./exec.js";
import type { Holder } from "./holder.js";
import { startOn, type Definition, type Overrides } from "./library.js";
import { requireConfined } from "./refusals.js";
import { addTrust, labCaVariables } from "./trust.js";
import type { LabContainer } from "./types.js";

export interface LabForGuest extends LabForNode {
  readonly shared: { placement: Placement; authority: { cert: string } };
}

/** The engine knows no address or port of a guest, so testcontainers is told those that work in the lab. */
function asSeenInLab(
  details: Docker.ContainerInspectInfo,
  { createOpts }: Definition,
  network: string,
  address: string,
): Docker.ContainerInspectInfo {
  const ports = Object.keys(createOpts.ExposedPorts ?? {});
  Object.assign(details.NetworkSettings, {
    Ports: Object.fromEntries(ports.map((port) => [port, [{ HostIp: "", HostPort: String(parseInt(port)) }]])),
    Networks: { [network]: { NetworkID: network, IPAddress: address } },
  });
  return details;
}

/** testcontainers passes on the engine's error for a failed pull, or overlooks it, and never says which engine it was. */
async function requireImage(engine: Engine, image: string, cause: unknown): Promise<void> {
  if (!(await refusal(engine.docker.getImage(image).inspect(), [404]))) return;
  throw new UsageError(
    `The lab's engine (${engine.description}) has no image "${image}", and did not pull it (${messageOf(cause).trim()}). ` +
      `Check the name, or bring the image from an engine that has it:\n` +
      `  docker save --output image.tar ${image}\n  npx pullrig images add image.tar`,
  );
}

/** Starts the user's container in the holder's network, and waits as its wait strategy says. The lab knows it as `host`. */
export async function startGuest<Started>(
  call: string,
  definition: Definition<Started>,
  { holder, host }: { holder: Holder; host: string },
  lab: LabForGuest,
): Promise<Guest<Started>> {
  const { engine, network } = lab.shared.placement;
  const { docker } = engine;
  let guest: Docker.Container | undefined;
  const overrides: Overrides = {
    async create({ Env = [], ...options }) {
      // A subclass may have added settings since the first look.
      requireConfined(call, definition, docker);
      lab.redactor.learnFrom(Env.join("\n"));
      const { Config } = await docker.getImage(options.Image ?? "").inspect();
      const trust = labCaVariables([...Env, ...(Config.Env ?? [])]);
      return (guest = await holder.createGuest({ ...options, Env: [...Env, ...trust] }));
    },
    async start(container) {
      await addTrust(container, definition.hostConfig, lab.shared.authority.cert);
      // Its first process must find the lab's rules in force.
      await lab.beginStep(holder);
      await container.start();
    },
    inspect: async (container) => asSeenInLab(await container.inspect(), definition, network.name, holder.address),
  };
  const start = startOn(docker, definition, { host, tunnel: holder.tunnel }, overrides);
  const started = await lab.watchdog.race(
    start.catch(async (error: unknown) => {
      if (!guest && !(error instanceof UsageError))
        await requireImage(engine, definition.createOpts.Image ?? "", error);
      throw error;
    }),
  );
  if (!guest) throw new UsageError(`The start() of the class given to ${call} made no container. Call super.start().`);
  return new Guest(started, guest, holder, lab);
}

/** The user's container, once it runs. */
export class Guest<Started> implements LabContainer<Started> {
  readonly name: string;
  readonly address: string;

  constructor(
    readonly started: Started,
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
    // The firewall's clock is coarse. What the container's start or an exec() just sent counts for this step unless it is read first.
    await lab.trafficSince(await lab.beginStep(holder), holder.address);
    const run = (): Promise<SupervisedResult> => superviseIn(container, lab.watchdog, words, how);
    return lab.unreadFailures.handOver(takeRunStep(holder, lab, { subject, words, shell: { env } }, run));
  }

  /** Waits until the rest of the lab can connect to the port. A server that never listens is the user's fault. */
  async listensOn(port: number, seconds: number): Promise<void> {
    const end = performance.now() + seconds * 1000;
    await pollFor(Infinity, `port ${port}`, async () => {
      await this.requireRunning();
      if (await this.holder.tunnel.isListening(port)) return true;
      if (performance.now() < end) return false;
      throw new UsageError(
        `After ${seconds} s, nothing listens on port ${port} of "${this.name}". ` +
          "Have the server listen on 0.0.0.0, or give it longer with withStartupTimeout().",
      );
    });
  }

  private async requireRunning(): Promise<void> {
    const inspection = this.container.inspect();
    if (await this.lab.watchdog.wait(commandSeconds, "the engine to answer", refusal(inspection, [404]))) {
      throw new UsageError(`The container "${this.name}" was stopped and removed. Attach a new one.`);
    }
    const { State } = await inspection;
    if (State.Running) return;
    throw new UsageError(
      `The container "${this.name}" has ended with status ${State.ExitCode}. Give it a command that keeps running, such as ` +
        "`sleep infinity`, or read its output with withLogConsumer().",
    );
  }
}
