// The files that containerd's command line and configs name.
import { posix } from "node:path";
import { intendedToml } from "../../../formats/intent/toml.js";
import type { FileOnNode } from "../../../formats/node-file.js";
import { scalarsOf, tomlPairs, type TomlScalar } from "../../../formats/toml.js";
import type { FileRole, NodeFile } from "../../customer.js";
import type { Reference } from "../../places.js";
import { configOption } from "./config.js";

/** A path that a string of a config names, and the files that it stands for. */
export interface NamedPath {
  written: string;
  absolute: string;
  references: Reference[];
}

function pathsIn(key: string | undefined, text: string, from: string): NamedPath[] {
  const file = (role: FileRole): NamedPath[] => {
    const absolute = posix.resolve(from, "..", text);
    return [{ written: text, absolute, references: [{ pattern: absolute, role, neededBy: from }] }];
  };
  if (key === "imports") return file("containerd-config");
  if (key === "ca" || key === "ca_file") return file("certificate");
  if (key !== "config_path") return [];
  return text.split(":").map((written) => {
    const absolute = posix.resolve("/", written);
    const hosts: Reference = { pattern: `${absolute}/*/hosts.toml`, role: "hosts-toml" };
    const certificates: Reference = { pattern: `${absolute}/*/*.crt`, role: "certificate" };
    return { written, absolute, references: written.startsWith("/") ? [hosts, certificates] : [] };
  });
}

/** Each string of a config.toml or a hosts.toml, with the paths that it names. */
export function namedPaths(file: FileOnNode): { string: TomlScalar; paths: NamedPath[] }[] {
  return tomlPairs(file).flatMap(({ path, value }) =>
    scalarsOf(value)
      .filter(({ kind, text }) => kind === "string" && text !== "")
      .map((string) => ({ string, paths: pathsIn(path.at(-1), string.text, file.path) })),
  );
}

export function references(fresh: readonly NodeFile[], all: readonly NodeFile[]): Reference[] {
  const inConfigs = fresh
    .filter(({ role }) => role === "containerd-config" || role === "hosts-toml")
    .flatMap((file) => namedPaths(intendedToml(file)))
    .flatMap(({ paths }) => paths.flatMap((path) => path.references));
  // A variable in the command line may come from any file, so the option is read anew each time.
  const option = fresh.length > 0 ? configOption(all) : undefined;
  if (!option || all.some(({ path }) => path === option.value)) return inConfigs;
  return [{ pattern: option.value, role: "containerd-config", neededBy: option.file }, ...inConfigs];
}
