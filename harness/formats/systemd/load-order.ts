import { posix } from "node:path";
import type { NodeFile } from "../../repro/customer.js";
import { readDirectives, type Directive } from "./unit-file.js";

const systemdFolders = ["/etc", "/run", "/usr/local/lib", "/lib", "/usr/lib"].map((root) => `${root}/systemd`);

/** Highest priority first. */
export const unitFolders = [
  "/etc/systemd/system.control",
  "/run/systemd/system.control",
  ...systemdFolders.map((folder) => `${folder}/system`),
];
export const dropInFolders = ["containerd.service.d", "service.d"].flatMap((name) =>
  unitFolders.map((folder) => `${folder}/${name}`),
);
export const managerFolders = systemdFolders.map((folder) => `${folder}/system.conf.d`);
export const managerConfigPath = "/etc/systemd/system.conf";

export interface PlacedDirective extends Directive {
  file: string;
}

/** Sorted by name alone. Of two with one name, that in the earlier folder hides the other. */
function dropIns(files: readonly NodeFile[], folders: readonly string[]): NodeFile[] {
  const byName = new Map<string, NodeFile>();
  for (const folder of folders) {
    for (const file of files) {
      const { dir, base } = posix.parse(file.path);
      if (dir === folder && /^[^.].*\.conf$/s.test(base) && !byName.has(base)) byName.set(base, file);
    }
  }
  return [...byName.keys()].sort().map((name) => byName.get(name)!);
}

/** The files that systemd reads for containerd.service, in order. */
export function unitFiles(files: readonly NodeFile[]): NodeFile[] {
  const units = unitFolders.flatMap((folder) => files.filter(({ path }) => path === `${folder}/containerd.service`));
  return [...units.slice(0, 1), ...dropIns(files, dropInFolders)];
}

function directivesIn(files: readonly NodeFile[], wanted: string): PlacedDirective[] {
  return files.flatMap(({ path, content }) =>
    readDirectives(content)
      .filter(({ section }) => section === wanted)
      .map((directive) => ({ ...directive, file: path })),
  );
}

export function serviceDirectives(files: readonly NodeFile[]): PlacedDirective[] {
  return directivesIn(unitFiles(files), "Service");
}

export function managerDirectives(files: readonly NodeFile[]): PlacedDirective[] {
  const main = files.filter(({ path }) => path === managerConfigPath);
  return directivesIn([...main, ...dropIns(files, managerFolders)], "Manager");
}

/** The directives of one name that follow its last empty assignment. */
export function sinceReset(directives: readonly PlacedDirective[], name: string): PlacedDirective[] {
  const named = directives.filter(({ key }) => key === name);
  return named.slice(named.findLastIndex(({ value }) => value === "") + 1);
}
