// This file and port-waits.ts hold all that depends on how testcontainers is made inside.
import { AsyncLocalStorage } from "node:async_hooks";
import { createRequire } from "node:module";
import type Docker from "dockerode";
import type * as Testcontainers from "testcontainers";
import { semver } from "../support/libraries.js";
import { UsageError } from "../support/errors.js";
import { divertPortWaits, type PortAccess } from "./port-waits.js";
import type { UnstartedContainer } from "./types.js";

type RuntimeClient = Testcontainers.ContainerRuntimeClient;

/** A `GenericContainer`, with the protected fields that hold its settings. */
export interface Definition<Started = unknown> extends UnstartedContainer<Started> {
  createOpts: Docker.ContainerCreateOptions;
  hostConfig: Docker.HostConfig;
  networkMode?: string;
  networkAliases: string[];
  reuse: boolean;
  autoCleanup: boolean;
  waitStrategy?: WaitStrategy;
  startupTimeoutMs?: number;
}

interface WaitStrategy {
  /** Those of `Wait.forAll()`. */
  waitStrategies?: WaitStrategy[];
}

/** The requests to the engine that the lab makes in testcontainers' place. */
export interface Overrides {
  create(options: Docker.ContainerCreateOptions): Promise<Docker.Container>;
  start(container: Docker.Container): Promise<void>;
  inspect(container: Docker.Container): Promise<Docker.ContainerInspectInfo>;
}

const knownVersions = "^11.14 || ^12";
const require = createRequire(import.meta.url);
const inLab = new AsyncLocalStorage<{ client: RuntimeClient; access: PortAccess }>();
const inside = <Exports>(path: string): Exports =>
  require(`testcontainers/build/container-runtime/clients/${path}.js`) as Exports;
let loaded: typeof Testcontainers | undefined;

/**
 * testcontainers finds one engine for the whole process, and has no way to be given another. So its look-up is wrapped:
 * calls made for the lab get the lab's client, and all others go on to the look-up and its cache, which we never touch.
 */
function load(): typeof Testcontainers {
  if (loaded) return loaded;
  try {
    require.resolve("testcontainers");
  } catch {
    throw new UsageError("A container needs the testcontainers package. Run `npm install --save-dev testcontainers`.");
  }
  // Checked here and not by npm, so that a project with another version can still install pullrig for its scenarios.
  const { version } = require("testcontainers/package.json") as { version: string };
  if (!semver().satisfies(version, knownVersions)) {
    throw new UsageError(`The lab cannot use testcontainers ${version}. Install version 12, or 11.14 or a later 11.x.`);
  }
  const library = require("testcontainers") as typeof Testcontainers;
  const lookUp = inside<{ getContainerRuntimeClient: () => Promise<RuntimeClient> }>("client");
  const original = lookUp.getContainerRuntimeClient;
  lookUp.getContainerRuntimeClient = async () => inLab.getStore()?.client ?? original();
  divertPortWaits(require.resolve("testcontainers"), () => inLab.getStore()?.access);
  return (loaded = library);
}

function shallowCopy<T extends object>(original: T): T {
  return Object.assign(Object.create(Object.getPrototypeOf(original) as object) as T, original);
}

function copyOfStrategy(strategy: WaitStrategy): WaitStrategy {
  const parts = strategy.waitStrategies?.map(copyOfStrategy);
  return Object.assign(shallowCopy(strategy), parts && { waitStrategies: parts });
}

/** Starting a container changes its object, so the lab starts a copy. */
export function copyOf<Started>(call: string, container: UnstartedContainer<Started>): Definition<Started> {
  if (!(container instanceof load().GenericContainer)) {
    throw new UsageError(
      `${call} takes a GenericContainer that has not been started. If this is one, \`npm ls testcontainers\` ` +
        "will show two copies of the package, and the project must have one.",
    );
  }
  const copy = shallowCopy(container as unknown as Definition<Started>);
  return Object.assign(copy, {
    createOpts: structuredClone(copy.createOpts),
    hostConfig: structuredClone(copy.hostConfig),
    waitStrategy: copy.waitStrategy && copyOfStrategy(copy.waitStrategy),
    // The run's labels do the reaper's job.
    autoCleanup: false,
  });
}

function refuseCompanion(what: string): never {
  throw new UsageError(
    `The lab starts one container at a time, and this one asked testcontainers for ${what}. ` +
      "Give each container to lab.attach(), where they reach each other by name.",
  );
}

function clientOn(docker: Docker, definition: Definition, host: string, overrides: Overrides): RuntimeClient {
  type Made<Name extends string, Part> = Record<Name, new (docker: Docker, defaultRegistry?: string) => Part>;
  const { DockerContainerClient } = inside<Made<"DockerContainerClient", RuntimeClient["container"]>>(
    "container/docker-container-client",
  );
  const { DockerImageClient } = inside<Made<"DockerImageClient", RuntimeClient["image"]>>("image/docker-image-client");
  const { DockerNetworkClient } = inside<Made<"DockerNetworkClient", RuntimeClient["network"]>>(
    "network/docker-network-client",
  );
  const indexServerAddress = "https://index.docker.io/v1/";
  // Once any test has called exposeHostPorts(), testcontainers adds that network to every container.
  const connectToNetwork = async (): Promise<void> => {};
  const create: Overrides["create"] = async (options) =>
    options.HostConfig === definition.hostConfig
      ? overrides.create(options)
      : refuseCompanion(`a second container, of ${options.Image}`);
  const image = new DockerImageClient(docker, indexServerAddress);
  const pullAny = image.pull.bind(image);
  // The reaper's image must not be downloaded only to be refused.
  const pull: typeof pullAny = async (name, options) =>
    name.string === definition.createOpts.Image
      ? pullAny(name, options)
      : refuseCompanion(`a second container, of ${name.string}`);
  return {
    info: { containerRuntime: { host, hostIps: [], indexServerAddress } },
    container: Object.assign(new DockerContainerClient(docker), overrides, { create, connectToNetwork }),
    image: Object.assign(image, { pull }),
    network: Object.assign(new DockerNetworkClient(docker), { create: async () => refuseCompanion("a network") }),
  } as unknown as RuntimeClient;
}

/**
 * Has testcontainers pull the image, copy the files, start the container and wait for it, all on this engine.
 * The started object looks its engine up again in each method, so each of its methods runs as a call for the lab.
 */
export async function startOn<Started>(
  docker: Docker,
  definition: Definition<Started>,
  access: PortAccess,
  overrides: Overrides,
): Promise<Started> {
  const context = { client: clientOn(docker, definition, access.host, overrides), access };
  const started = await inLab.run(context, () => definition.start());
  if (typeof started !== "object" || started === null) return started;
  return new Proxy(started, {
    get(target, key): unknown {
      const member: unknown = Reflect.get(target, key);
      if (typeof member !== "function" || key === "constructor") return member;
      return (...values: unknown[]): unknown => inLab.run(context, (): unknown => member.apply(target, values));
    },
  });
}
