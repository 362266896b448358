import type Docker from "dockerode";
import { messageOf, RigError } from "../support/errors.js";
import { clientFor } from "./client.js";
import { findEndpoint, type EngineAddress } from "./endpoint.js";
import { leasePrivateEngine } from "./private/lease.js";
import { privatePaths } from "./private/paths.js";

export interface Engine {
  docker: Docker;
  kind: "user" | "private";
  description: string;
  /** The engine's GOARCH, such as amd64 or arm64. */
  architecture: string;
  cores: number;
  /** The last user of the private engine waits here until it has stopped. Calling it again does nothing. */
  release(): Promise<void>;
}

const answerSeconds = 20;

async function identify(docker: Docker, kind: Engine["kind"], where: string): Promise<Omit<Engine, "release">> {
  const ask = <T>(path: string): Promise<T> =>
    new Promise((resolve, reject) => {
      const abortSignal = AbortSignal.timeout(answerSeconds * 1000);
      docker.modem.dial({ path, method: "GET", abortSignal, statusCodes: { 200: true } }, (error, answer) =>
        error ? reject(error) : resolve(answer as T),
      );
    });
  const [version, info] = await Promise.all([ask<Docker.DockerVersion>("/version"), ask<{ NCPU: number }>("/info")]);
  if (!version?.Arch) throw new Error("what answers there is not a Docker engine");
  if (version.Os !== "linux")
    throw new RigError(`The engine at ${where} runs ${version.Os} containers. Switch it to Linux containers.`);
  const description = `${kind === "private" ? "private " : ""}Docker ${version.Version} at ${where}`;
  return { docker, kind, description, architecture: version.Arch, cores: info.NCPU };
}

function unreachable({ address, namedBy }: EngineAddress, error: NodeJS.ErrnoException): RigError {
  if (error.code === "EACCES" || error.code === "EPERM") {
    return new RigError(
      `This user may not use the engine at ${address}. Join the group that owns the socket ` +
        `(usually: sudo usermod -aG docker "$USER", then log in again), or run pullrig as root.`,
    );
  }
  const cause = error.name === "AbortError" ? `silent for ${answerSeconds} s` : messageOf(error).trim().slice(0, 300);
  const remedy = namedBy ? `Start that engine, or ${namedBy.remedy}.` : "Restart that engine.";
  return new RigError(
    `The engine at ${address}${namedBy ? `, named by ${namedBy.setting},` : ""} does not answer (${cause}). ${remedy}`,
  );
}

/** The user's engine, or undefined if they named none and nothing listens on the default socket. */
export async function findUserEngine(endpoint: EngineAddress = findEndpoint(process.env)): Promise<Engine | undefined> {
  try {
    return { ...(await identify(clientFor(endpoint), "user", endpoint.address)), release: async () => {} };
  } catch (error) {
    if (error instanceof RigError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    if (!endpoint.namedBy && (code === "ENOENT" || code === "ECONNREFUSED")) return undefined;
    throw unreachable(endpoint, error as NodeJS.ErrnoException);
  }
}

/** Starts the private engine, or joins those who are using it. */
export async function acquirePrivateEngine(): Promise<Engine> {
  const paths = privatePaths();
  const release = await leasePrivateEngine(paths);
  const address = `unix://${paths.dockerSocket}`;
  try {
    return { ...(await identify(clientFor({ address }), "private", address)), release };
  } catch (error) {
    await release();
    throw new RigError(`The private engine stopped answering (${messageOf(error)}). Its log is ${paths.log}.`);
  }
}

export async function acquireEngine(): Promise<Engine> {
  return (await findUserEngine()) ?? acquirePrivateEngine();
}
