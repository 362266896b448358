import type Docker from "dockerode";
import { pollFor } from "../support/deadline.js";
import type { Engine } from "./connect.js";
import { ownerState, runLabel } from "./ownership.js";

type HasDocker = Pick<Engine, "docker">;

interface Resource {
  kind: "container" | "network";
  id: string;
  labels: Record<string, string>;
  createdMs: number;
  running: boolean;
}

/** Marks a user's container. Unlike ours it does not stop when its run dies, so that it runs is no sign of life. */
export const guestLabel = "pullrig.guest";

const removalSeconds = 60;
/** How long a run whose owner cannot be seen may go without a running container before it counts as dead. */
const unseenOwnerGraceMs = 10 * 60_000;

/** The HTTP status with which the engine refused, if it is one of `tolerated`; undefined on success. */
export async function refusal(request: Promise<unknown>, tolerated: number[]): Promise<number | undefined> {
  try {
    await request;
    return undefined;
  } catch (error) {
    const { statusCode } = error as { statusCode?: number };
    if (statusCode === undefined || !tolerated.includes(statusCode)) throw error;
    return statusCode;
  }
}

async function listResources(docker: Docker, label: string): Promise<Resource[]> {
  const filters = { label: [label] };
  const [containers, networks] = await Promise.all([
    docker.listContainers({ all: true, filters }),
    docker.listNetworks({ filters }),
  ]);
  return [
    ...containers.map(({ Id, Labels, Created, State }): Resource => ({
      kind: "container",
      id: Id,
      labels: Labels,
      createdMs: Created * 1000,
      running: State === "running" || State === "paused",
    })),
    ...networks.map(({ Id, Labels, Created }): Resource => ({
      kind: "network",
      id: Id,
      labels: Labels ?? {},
      createdMs: Date.parse(Created),
      running: false,
    })),
  ];
}

/** Force-removes a container and waits until it is gone, even if the engine is already removing it. */
export async function removeContainer(container: Docker.Container): Promise<void> {
  await pollFor(removalSeconds, `container ${container.id.slice(0, 12)} to be removed`, async () => {
    return (await refusal(container.remove({ force: true, v: true }), [404, 409])) !== 409;
  });
}

async function removeLabelled(docker: Docker, label: string): Promise<void> {
  // Lists again after each round, since a create that was in flight may have landed meanwhile.
  await pollFor(removalSeconds, `the containers and networks labelled ${label} to be removed`, async () => {
    const resources = await listResources(docker, label);
    const ids = (wanted: Resource["kind"]): string[] =>
      resources.filter(({ kind }) => kind === wanted).map(({ id }) => id);
    await Promise.all(ids("container").map((id) => removeContainer(docker.getContainer(id))));
    // 403 and 409 mean that a late container has joined the network.
    await Promise.all(ids("network").map((id) => refusal(docker.getNetwork(id).remove(), [403, 404, 409])));
    return resources.length === 0;
  });
}

export function removeRun({ docker }: HasDocker, runId: string): Promise<void> {
  return removeLabelled(docker, `${runLabel}=${runId}`);
}

/** Only for an engine that is known to have no users. */
export function removeAllRuns({ docker }: HasDocker): Promise<void> {
  return removeLabelled(docker, runLabel);
}

export function isDeadRun(run: Pick<Resource, "labels" | "createdMs" | "running">[], nowMs: number): boolean {
  return run.every(({ labels, createdMs, running }) => {
    const owner = ownerState(labels);
    const showsLife = running && !(guestLabel in labels);
    return owner === "dead" || (owner === "unknown" && !showsLife && nowMs - createdMs > unseenOwnerGraceMs);
  });
}

/** Removes what runs that have died left behind, and counts it. */
export async function sweepDeadRuns(engine: HasDocker): Promise<{ containers: number; networks: number }> {
  const removed = { containers: 0, networks: 0 };
  const resources = await listResources(engine.docker, runLabel);
  if (resources.length === 0) return removed;

  // Ages are measured on the engine's clock, which need not agree with ours.
  const nowMs = Date.parse(((await engine.docker.info()) as { SystemTime: string }).SystemTime);
  for (const runId of new Set(resources.map(({ labels }) => labels[runLabel] ?? ""))) {
    const run = resources.filter(({ labels }) => labels[runLabel] === runId);
    if (!isDeadRun(run, nowMs)) continue;
    await removeRun(engine, runId);
    for (const { kind } of run) removed[`${kind}s`]++;
  }
  return removed;
}
