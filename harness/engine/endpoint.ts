import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { RigError } from "../support/errors.js";

export interface EngineAddress {
  /** In the form of DOCKER_HOST. */
  address: string;
  /** `folder` holds whichever of ca.pem, cert.pem and key.pem are in use. */
  tls?: { folder: string; verify: boolean };
  /** Absent for the default socket, which nobody chose. */
  namedBy?: { setting: string; remedy: string };
}

interface StoredContext {
  Endpoints: { docker: { Host: string; SkipTLSVerify?: boolean } };
}

const isConfig = (json: { currentContext?: string | null }): boolean => typeof (json.currentContext ?? "") === "string";
const isContext = ({ Endpoints: { docker } }: StoredContext): boolean =>
  typeof docker.Host === "string" && typeof (docker.SkipTLSVerify ?? false) === "boolean";

/** `isSound` may throw. A schema library would cost more to load than all the rest of finding the engine. */
function readJson<T>(path: string, isSound: (json: T) => boolean): T {
  try {
    const json = JSON.parse(readFileSync(path, "utf8").trim() || "{}") as T;
    if (!isSound(json)) throw new TypeError();
    return json;
  } catch (error) {
    // A parser's message quotes the file, and config.json holds passwords.
    const cause = (error as NodeJS.ErrnoException).code ?? "not the JSON that Docker writes";
    throw new RigError(`Cannot read ${path} (${cause}). Repair it, or set DOCKER_HOST.`);
  }
}

function contextEndpoint(
  configFolder: string,
  name: string,
  namedBy: Required<EngineAddress>["namedBy"],
): EngineAddress {
  const id = createHash("sha256").update(name).digest("hex");
  const metadata = join(configFolder, "contexts/meta", id, "meta.json");
  if (!existsSync(metadata)) {
    throw new RigError(`There is no Docker context "${name}" in ${configFolder}. Create it, or ${namedBy.remedy}.`);
  }
  const { Host, SkipTLSVerify } = readJson(metadata, isContext).Endpoints.docker;
  const folder = join(configFolder, "contexts/tls", id, "docker");
  return {
    address: Host,
    namedBy,
    tls: SkipTLSVerify || existsSync(folder) ? { folder, verify: !SkipTLSVerify } : undefined,
  };
}

/** Chooses as the docker command does: DOCKER_HOST, DOCKER_CONTEXT, the current context, the default socket. */
export function findEndpoint(env: NodeJS.ProcessEnv): EngineAddress {
  const configFolder = env.DOCKER_CONFIG || join(env.HOME || homedir(), ".docker");
  const host = env.DOCKER_HOST?.trim();
  if (host) {
    const verify = Boolean(env.DOCKER_TLS_VERIFY);
    return {
      address: host.includes("://") ? host : `tcp://${host}`,
      tls: verify || env.DOCKER_TLS ? { folder: env.DOCKER_CERT_PATH || configFolder, verify } : undefined,
      namedBy: { setting: "DOCKER_HOST", remedy: "correct or unset DOCKER_HOST" },
    };
  }

  const configFile = join(configFolder, "config.json");
  const context = env.DOCKER_CONTEXT || (existsSync(configFile) && readJson(configFile, isConfig).currentContext);
  if (context && context !== "default") {
    const remedy = env.DOCKER_CONTEXT ? "correct or unset DOCKER_CONTEXT" : "choose another with `docker context use`";
    return contextEndpoint(configFolder, context, { setting: `the Docker context "${context}"`, remedy });
  }
  return { address: process.platform === "win32" ? "npipe:////./pipe/docker_engine" : "unix:///var/run/docker.sock" };
}
