import type { Socket } from "node:net";
import { PassThrough, Writable, type Readable } from "node:stream";
import type Docker from "dockerode";
import { macOf } from "../services/mac.js";
import { messageOf } from "../support/errors.js";
import type { Engine } from "./connect.js";
import { causeOfDeath } from "./health.js";
import type { EngineNetwork } from "./network.js";
import { ownerLabels } from "./ownership.js";
import { removeContainer } from "./sweep.js";

/** Where a run's containers go. */
export interface Placement {
  engine: Engine;
  runId: string;
  network: EngineNetwork;
  /** The lab's name server. */
  dns: string;
}

export interface ContainerSpec {
  /** Unique in the run. */
  role: string;
  image: string;
  /** Its own place on the run's network, or the role of a running container whose network namespace it starts in. */
  network: { hostname: string; address: string } | { of: string };
  /** In place of the image's own. */
  entrypoint?: string[];
  env?: Record<string, string>;
  host: Docker.HostConfig;
}

/** A started container, and the standard streams of its first process. */
export interface AttachedContainer {
  id: string;
  input: Writable;
  output: Readable;
  /** Resolves when the container ends other than by `remove`, with the cause and what to do about it. */
  died: Promise<string>;
  remove(): Promise<void>;
}

/**
 * The gateway must forward. For those directly on the bridge it is the only sure way to refuse ICMP redirects, which would
 * lead around the firewall: some engines set these after eth0 has its own values, and only a forwarding interface lets
 * "all" overrule them.
 */
const routerSysctls = { "net.ipv4.ip_forward": "1", "net.ipv4.conf.all.accept_redirects": "0" };

export function containerNameOf(runId: string, role: string): string {
  return `pullrig-${runId}-${role}`;
}

function networkOptions({ runId, network, dns }: Placement, spec: ContainerSpec): Docker.ContainerCreateOptions {
  if ("of" in spec.network)
    return { HostConfig: { NetworkMode: `container:${containerNameOf(runId, spec.network.of)}` } };
  const { hostname, address } = spec.network;
  const MacAddress = macOf(address);
  return {
    Hostname: hostname,
    // Engines before API 1.44 read the MAC here, and later ones in the endpoint.
    MacAddress,
    NetworkingConfig: { EndpointsConfig: { [network.name]: { IPAMConfig: { IPv4Address: address }, MacAddress } } },
    HostConfig: {
      NetworkMode: network.name,
      // Else the engine's own resolver would forward look-ups to the host's.
      Dns: [dns],
      Sysctls: { ...routerSysctls, ...(spec.host.Sysctls as object | undefined) },
    },
  };
}

function create(placement: Placement, spec: ContainerSpec): Promise<Docker.Container> {
  const { engine, runId } = placement;
  const networking = networkOptions(placement, spec);
  return engine.docker.createContainer({
    ...networking,
    name: containerNameOf(runId, spec.role),
    Image: spec.image,
    Entrypoint: spec.entrypoint,
    Env: Object.entries(spec.env ?? {}).map(([name, value]) => `${name}=${value}`),
    Labels: ownerLabels(runId),
    // The input closes with our connection. Each container stops at that, and the engine then removes it.
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    HostConfig: {
      AutoRemove: true,
      // daemon.json can put an init before every entry point, and systemd must be the first process.
      Init: false,
      // The streams carry our protocol, and with it scenarios' secrets.
      LogConfig: { Type: "none", Config: {} },
      ...spec.host,
      ...networking.HostConfig,
    },
  });
}

// dockerode's own attach() also sends its options as a body, which would land in the container's input.
function attach(docker: Docker, id: string): Promise<Socket> {
  // docker-modem cuts the last character off a path that has no options, hence the spare ampersand.
  const path = `/containers/${id}/attach?stream=1&stdin=1&stdout=1&stderr=1&`;
  return new Promise((resolve, reject) => {
    const request = { path, method: "POST", isStream: true, hijack: true, statusCodes: { 200: true } };
    docker.modem.dial(request, (error, stream) => (error ? reject(error) : resolve(stream as Socket)));
  });
}

export async function startContainer(placement: Placement, spec: ContainerSpec): Promise<AttachedContainer> {
  const { docker } = placement.engine;
  const container = await create(placement, spec);
  // An idle lab must not keep Node running.
  const stream = (await attach(docker, container.id)).unref();

  const output = new PassThrough();
  let lastWords = "";
  const errors = new Writable({
    write(chunk: Buffer, _encoding, done): void {
      lastWords = (lastWords + chunk.toString()).slice(-2000);
      done();
    },
  });
  docker.modem.demuxStream(stream, output, errors);

  let removing = false;
  const died = new Promise<string>((resolve) => {
    stream.on("error", (error) => (lastWords ||= messageOf(error)));
    for (const event of ["end", "close"]) stream.on(event, () => removing || resolve(lastWords.trim()));
  }).then((words) => causeOfDeath(docker, words));
  const remove = async (): Promise<void> => {
    removing = true;
    await removeContainer(container).finally(() => stream.destroy());
  };

  await container.start().catch(async (error: unknown) => {
    await remove();
    throw error;
  });
  return { id: container.id, input: stream, output, died, remove };
}
