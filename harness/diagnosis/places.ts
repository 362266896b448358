// Where a node keeps the files that affect a pull. Each runtime adds its own, in runtimes/NAME/places.ts.
import { dropInFolders, managerConfigPath, managerFolders, unitFolders } from "../formats/systemd/load-order.js";
import type { FileRole } from "./customer.js";

export interface Place {
  /** An absolute path, in which `*` stands for any part of one name. */
  pattern: string;
  role: FileRole;
  /** The file matters only if it sets a proxy. */
  ifProxy?: boolean;
}

/** A file that another names. */
export interface Reference extends Place {
  /** The file that names this one. It is undefined if this one may be missing. */
  neededBy?: string;
}

export interface Places {
  /** Where files are looked for without being named. */
  usual: Place[];
  /** Folders that a lab's node lacks, or that only the runtime reads, so that a customer's data may be written there. */
  dataFolders: string[];
}

/** Matches a path that lies in some runtime's folder, or in one that is named like it. */
export const runtimesFolder = /(^|\/)\.?(container\w*|docker|crio?|rancher|microk8s|certs?\.d)\//;

export const homes = ["/root", "/home/*"];
export const defaultsFolders = ["/etc/default", "/etc/sysconfig"];

export function under(folders: readonly string[], ...names: string[]): string[] {
  return folders.flatMap((folder) => names.map((name) => `${folder}/${name}`));
}

export function places(role: FileRole, patterns: string[]): Place[] {
  return patterns.map((pattern) => ({ pattern, role }));
}

export function placesIfProxy(role: FileRole, patterns: string[]): Place[] {
  return patterns.map((pattern) => ({ pattern, role, ifProxy: true }));
}

/** The unit's name without `.service`, which is also the name of its file in /etc/default. */
export function unitStem(unit: string): string {
  return unit.replace(/\.service$/, "");
}

/** What systemd reads for a service, and where people put its variables. */
export function servicePlaces(unit: string): Place[] {
  const name = unitStem(unit);
  return [
    ...places("unit", under(unitFolders, unit)),
    ...places("drop-in", under(dropInFolders(unit), "*")),
    ...places("environment-file", under(defaultsFolders, name)),
    ...placesIfProxy("other-unit", [`/etc/systemd/${name}*/*`]),
  ];
}

/** The places that every node has, whatever its runtime. */
export const systemPlaces: Places = {
  usual: [
    ...places("login-environment", ["/etc/environment"]),
    ...placesIfProxy("manager-config", [managerConfigPath, ...under(managerFolders, "*")]),
    ...places("certificate", [
      ...under(["/usr/local/share/ca-certificates"], "*", "*/*"),
      ...under(["/etc/pki/ca-trust/source/anchors", "/etc/pki/trust/anchors"], "*"),
    ]),
    ...places("etc-hosts", ["/etc/hosts"]),
    ...placesIfProxy("profile", [
      ...under(["/etc"], "profile", "profile.d/*", "bash.bashrc", "bashrc", "juju-proxy.conf"),
      ...under(homes, ".profile", ".bash_profile", ".bashrc"),
    ]),
    ...placesIfProxy("other-unit", [...under(unitFolders, "*", "*/*"), ...under(defaultsFolders, "*")]),
  ],
  dataFolders: [
    ...under(["/etc"], "kubernetes", "k0s", "eks", "sysconfig", "conf.d", "environment.d", "certs.d", "*proxy*"),
    ...under(["/run"], "k0s", "metadata"),
  ],
};
