// Which of the files under /etc/containers and ~/.config/containers a pull reads.
import { posix } from "node:path";
import type { Setup, SetupFile } from "../../setup.js";
import { filesMatching } from "../../../formats/wildcard.js";
import { under } from "../../places.js";
import { isInRange } from "../versions.js";
import { systemFolder, vendorFolder } from "./places.js";

type Caller = Pick<Setup, "files" | "client" | "clientShell" | "runtimeVersion">;

/** Without sudo, podman is taken to be run by the one user who has files of their own for it. */
export function homeOf({ files, client, clientShell }: Caller): string {
  const homes = new Set(
    files.flatMap(({ path }) => /^\/home\/[^/]+(?=\/\.config\/containers\/)/.exec(path)?.[0] ?? []),
  );
  return client === "podman" && clientShell === "login" && homes.size === 1 ? [...homes][0]! : "/root";
}

export const usersFolder = (setup: Caller): string => `${homeOf(setup)}/.config/containers`;

function withDropIns(path: string, { files }: Caller): SetupFile[] {
  return [path, `${path}.d/*.conf`].flatMap((pattern) => filesMatching(pattern, files));
}

const isPodman6 = ({ runtimeVersion }: Caller): boolean => isInRange(runtimeVersion, ">=6");

const foldersOf = (setup: Caller): string[] => [
  usersFolder(setup),
  systemFolder,
  ...(isPodman6(setup) ? [vendorFolder] : []),
];

const dropInsOf = (setup: Caller): string[] => [
  ...(isPodman6(setup) ? [`registries.${homeOf(setup) === "/root" ? "rootful" : "rootless"}.conf.d/*.conf`] : []),
  "registries.conf.d/*.conf",
];

/** Every place where registries may be read, the system's first. */
export function registriesPatterns(setup: Caller): string[] {
  return under([...new Set([systemFolder, ...foldersOf(setup)])], "registries.conf", ...dropInsOf(setup));
}

/** The first main file, and then every folder's drop-ins by name. One in an earlier folder hides another of its name. */
function readByPodman6(setup: Caller): SetupFile[] {
  const find = (...names: string[]): SetupFile[] =>
    under(foldersOf(setup), ...names).flatMap((pattern) => filesMatching(pattern, setup.files));
  const dropIns = new Map(
    find(...dropInsOf(setup))
      .reverse()
      .map((file) => [posix.basename(file.path), file]),
  );
  return [...find("registries.conf").slice(0, 1), ...[...dropIns.keys()].sort().map((name) => dropIns.get(name)!)];
}

/** Lists the files in the order of reading. Before podman 6, a user's registries.conf hides the system's and its drop-ins. */
export function registriesFilesRead(setup: Caller): SetupFile[] {
  if (isPodman6(setup)) return readByPodman6(setup);
  const users = withDropIns(`${usersFolder(setup)}/registries.conf`, setup);
  if (users[0]?.path.endsWith("/containers/registries.conf")) return users;
  return [...withDropIns(`${systemFolder}/registries.conf`, setup), ...users];
}

export function containersPatterns(setup: Caller): string[] {
  return under([systemFolder, usersFolder(setup)], "containers.conf", "containers.conf.d/*.conf");
}

export function containersFilesRead(setup: Caller): SetupFile[] {
  return containersPatterns(setup).flatMap((pattern) => filesMatching(pattern, setup.files));
}

export function policyFileRead(setup: Caller): SetupFile | undefined {
  return [usersFolder(setup), systemFolder].flatMap((folder) => filesMatching(`${folder}/policy.json`, setup.files))[0];
}

/** A free path for a drop-in of registries.conf, which is read after the others. */
export function lastRegistriesDropIn(setup: Caller, name: string): string {
  const last = registriesFilesRead(setup).at(-1)?.path ?? "";
  const folder = `${last.startsWith(usersFolder(setup)) ? usersFolder(setup) : systemFolder}/registries.conf.d`;
  const path = [name, `zz-${name}`].map((one) => `${folder}/${one}.conf`).find((one) => one > last);
  return path ?? last.replace(/\.conf$/, `_${name}.conf`);
}
