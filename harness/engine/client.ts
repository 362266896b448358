import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { Agent } from "node:http";
import { Agent as TlsAgent } from "node:https";
import type { Socket } from "node:net";
import { join } from "node:path";
import { Duplex } from "node:stream";
import type Docker from "dockerode";
import { onFirstUse } from "../support/libraries.js";
import { RigError } from "../support/errors.js";
import type { EngineAddress } from "./endpoint.js";

export const dockerode = onFirstUse<typeof Docker>("dockerode");

// dockerode fills each option that is left out from DOCKER_HOST, by rules that are not Docker's.
const unset = { host: undefined, port: undefined, ca: undefined, cert: undefined, key: undefined, timeout: undefined };

function tlsAgent({ folder, verify }: Required<EngineAddress>["tls"]): Agent {
  const [ca, cert, key] = ["ca.pem", "cert.pem", "key.pem"]
    .map((name) => join(folder, name))
    .map((path) => (existsSync(path) ? readFileSync(path) : undefined));
  return new TlsAgent({ ca, cert, key, rejectUnauthorized: verify });
}

/** Runs the user's own ssh, as Docker does. dockerode's client would ignore ~/.ssh/config and accept any host key. */
function sshAgent({ username, port, hostname }: URL): Agent {
  const options = [...(username ? ["-l", decodeURIComponent(username)] : []), ...(port ? ["-p", port] : [])];
  const createConnection = (): Duplex => {
    const ssh = spawn("ssh", [...options, "--", hostname, "docker", "system", "dial-stdio"], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    const connection = Duplex.from({ readable: ssh.stdout, writable: ssh.stdin });
    ssh.on("error", (error) => connection.destroy(error));
    connection.on("error", () => ssh.kill()).on("close", () => ssh.kill());
    const unref = (): Duplex => {
      for (const handle of [ssh, ssh.stdin as Socket, ssh.stdout as Socket]) handle.unref();
      return connection;
    };
    return Object.assign(connection, { unref });
  };
  return Object.assign(new Agent(), { createConnection });
}

function optionsFor({ address, tls, namedBy }: EngineAddress): Docker.DockerOptions & { agent?: Agent } {
  const socketPath = /^(?:unix|npipe):\/\/(.+)/.exec(address)?.[1];
  if (socketPath) return { socketPath, protocol: "http" };

  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.hostname || url.password || !["tcp:", "ssh:"].includes(url.protocol)) {
    throw new RigError(
      `The address in ${namedBy?.setting} is not of the form unix:///PATH, tcp://HOST:PORT or ssh://USER@HOST. ` +
        `To go on, ${namedBy?.remedy}.`,
    );
  }
  if (url.protocol === "ssh:") return { host: "docker", protocol: "http", agent: sshAgent(url) };
  if (tls) return { host: `https://${url.hostname}`, port: url.port || 2376, protocol: "https", agent: tlsAgent(tls) };
  return { host: `http://${url.hostname}`, port: url.port || 2375, protocol: "http" };
}

export function clientFor(endpoint: EngineAddress): Docker {
  return new (dockerode())({ ...unset, ...optionsFor(endpoint) });
}
