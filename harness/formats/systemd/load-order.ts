// Which files systemd reads for a unit, and in what order.
import { posix } from "node:path";
import type { FileOnNode } from "../node-file.js";
import { readDirectives, type Directive } from "./unit-file.js";

const systemdFolders = ["/etc", "/run", "/usr/local/lib", "/lib", "/usr/lib"].map((root) => `${root}/systemd`);

/** Highest priority first. */
export const unitFolders = [
  "/etc/systemd/system.control",
  "/run/systemd/system.control",
  ...systemdFolders.map((folder) => `${folder}/system`),
];
export const managerFolders = systemdFolders.map((folder) => `${folder}/system.conf.d`);
export const managerConfigPath = "/etc/systemd/system.conf";

/** The unit's own folders, and then those for every unit of its type. */
export function dropInFolders(unit: string): string[] {
  const names = [`${unit}.d`, `${posix.extname(unit).slice(1)}.d`];
  return names.flatMap((name) => unitFolders.map((folder) => `${folder}/${name}`));
}

/** Where an administrator puts the unit's drop-ins. */
export function localDropInFolder(unit: string): string {
  return `/etc/systemd/system/${unit}.d`;
}

export interface PlacedDirective extends Directive {
  file: string;
}

/** Sorted by name alone. Of two with one name, that in the earlier folder hides the other. */
function dropIns<File extends FileOnNode>(files: readonly File[], folders: readonly string[]): File[] {
  const byName = new Map<string, File>();
  for (const folder of folders) {
    for (const file of files) {
      if (!file.path.startsWith(folder)) continue;
      const { dir, base } = posix.parse(file.path);
      if (dir === folder && /^[^.].*\.conf$/s.test(base) && !byName.has(base)) byName.set(base, file);
    }
  }
  return [...byName.keys()].sort().map((name) => byName.get(name)!);
}

export function unitFiles<File extends FileOnNode>(unit: string, files: readonly File[]): File[] {
  const units = unitFolders.flatMap((folder) => files.filter(({ path }) => path === `${folder}/${unit}`));
  return [...units.slice(0, 1), ...dropIns(files, dropInFolders(unit))];
}

function directivesIn(files: readonly FileOnNode[], wanted: string): PlacedDirective[] {
  return files.flatMap(({ path, content }) =>
    readDirectives(content)
      .filter(({ section }) => section === wanted)
      .map((directive) => ({ ...directive, file: path })),
  );
}

export function serviceDirectives(unit: string, files: readonly FileOnNode[]): PlacedDirective[] {
  return directivesIn(unitFiles(unit, files), "Service");
}

export function managerDirectives(files: readonly FileOnNode[]): PlacedDirective[] {
  const main = files.filter(({ path }) => path === managerConfigPath);
  return directivesIn([...main, ...dropIns(files, managerFolders)], "Manager");
}

/** The directives of one name that follow its last empty assignment. */
export function sinceReset<One extends Directive>(directives: readonly One[], name: string): One[] {
  const named = directives.filter(({ key }) => key === name);
  return named.slice(named.findLastIndex(({ value }) => value === "") + 1);
}

/** The ExecStart= in effect. Undefined if the files do not have one. */
export function startCommand(unit: string, files: readonly FileOnNode[]): PlacedDirective | undefined {
  return sinceReset(serviceDirectives(unit, files), "ExecStart").at(-1);
}
