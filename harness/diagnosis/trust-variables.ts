// SSL_CERT_FILE and SSL_CERT_DIR. In a Go program the first replaces the system's bundle, and the second its folders.
import { posix } from "node:path";
import type { PlacedVariable, UnitEnvironment } from "../formats/systemd/unit-environment.js";
import { filesMatching } from "../formats/wildcard.js";
import type { NodeFile } from "./customer.js";

export const systemFolder = "/etc/ssl/certs";
export const systemBundle = `${systemFolder}/ca-certificates.crt`;
/** Where Debian, Red Hat and SUSE keep their trust stores. */
const systemStore =
  /^\/etc\/(ssl\/certs|pki\/tls\/certs|pki\/ca-trust\/extracted\/pem)(\/(ca-certificates\.crt|(tls-)?ca-bundle\.(crt|pem)))?$|^\/etc\/(pki\/tls|ssl)\/(cert|ca-bundle)\.pem$|^\/var\/lib\/ca-certificates\/(pem|ca-bundle\.pem)$/;

export interface TrustVariable extends PlacedVariable {
  /** `pattern` matches the files that Go reads there. The system's trust store has none. */
  places: { path: string; pattern?: string }[];
}

/** Gives the two variables where they hold absolute paths. One that an earlier `collect` has masked is left out. */
export function trustVariables({ variables }: Pick<UnitEnvironment, "variables">): TrustVariable[] {
  return ["SSL_CERT_FILE", "SSL_CERT_DIR"].flatMap((name) => {
    const variable = variables.get(name);
    if (!variable || variable.value.length > 1024) return [];
    const isFolders = name === "SSL_CERT_DIR";
    const written = isFolders ? variable.value.split(":").filter(Boolean) : [variable.value];
    if (written.length === 0 || !written.every((path) => /^\/[\w./@+-]*$/.test(path) && /[a-wyz]/i.test(path)))
      return [];
    const places = written
      .map((path) => posix.resolve(path))
      .map((path) => (systemStore.test(path) ? { path } : { path, pattern: isFolders ? posix.join(path, "*") : path }));
    return { ...variable, name, places };
  });
}

/** Either variable alone only adds to what is trusted. */
export function hideSystemStore(variables: readonly TrustVariable[]): boolean {
  return variables.length === 2 && variables.every(({ places }) => places.every(({ pattern }) => pattern));
}

export function casNamedBy<File extends NodeFile>(variables: readonly TrustVariable[], files: readonly File[]): File[] {
  const cas = files.filter(({ role }) => role === "certificate");
  return variables.flatMap(({ places }) =>
    places.flatMap(({ pattern }) => (pattern ? filesMatching(pattern, cas) : [])),
  );
}
