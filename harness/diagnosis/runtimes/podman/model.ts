import semver from "semver";
import { environmentFilePattern } from "../../../formats/systemd/unit-environment.js";
import { readDirectives } from "../../../formats/systemd/unit-file.js";
import { posix } from "node:path";
import type { NodeFile } from "../../customer.js";
import { unitStem, type Reference } from "../../places.js";
import type { RuntimeModel } from "../model.js";
import { podmanDiagnosis } from "./diagnosis.js";
import { podmanLooseKinds } from "./loose-files.js";
import { podmanPlaces, podmanService } from "./places.js";
import { mirrorUrls } from "./registries-conf.js";
import { assumeClient } from "./client.js";
import { podmanSanitizer } from "./sanitizer.js";
import { certDirIn, chooseUnit, flagsInUnit, runsPodman, signFiles, unitOf } from "./units.js";

/** The podman on the node of each built-in version. */
const podmanVersions = { "1.4": "3.0", "1.6": "4.3", "1.7": "5.4", "2.1": "5.8" };
export const usualLabel = "1.7";

/** Never an older one than theirs, if that can be helped: it would refuse or ignore a newer setting. */
function assumeVersion(customers?: string): ReturnType<RuntimeModel["assumeVersion"]> {
  const theirs = semver.coerce(customers);
  if (!theirs) {
    const assumption = `The files do not show podman's version, so ${podmanVersions[usualLabel]} was used.`;
    return { label: usualLabel, assumption };
  }
  const all = Object.entries(podmanVersions);
  const [label, ours] = all.find(([, version]) => semver.satisfies(theirs, `<=${version}`)) ?? all.at(-1)!;
  return { label, assumption: `The customer has podman ${customers}, for which the built-in ${ours} was used.` };
}

/** A Quadlet's own environment files, and the CAs of a unit's --cert-dir. */
function references(file: NodeFile): Reference[] {
  if (file.role !== "quadlet" && file.role !== "unit") return [];
  const certDir = certDirIn(flagsInUnit(unitOf(file), [file]));
  const environmentFiles = readDirectives(file.content)
    .filter(({ section, key }) => file.role === "quadlet" && section === "Service" && key === "EnvironmentFile")
    .flatMap(({ value }) => environmentFilePattern(value, unitOf(file))?.pattern ?? []);
  return [
    ...environmentFiles.map((pattern): Reference => ({ pattern, role: "other-unit" })),
    ...(certDir ? [{ pattern: posix.join(certDir, "*.crt"), role: "certificate" } as const] : []),
  ];
}

export const podmanModel: RuntimeModel = {
  service: podmanService,
  isOn: (node) =>
    runsPodman(node).length > 0 ||
    node.hasUnit(podmanService.unit) ||
    node.find(...podmanPlaces.usual.map(({ pattern }) => pattern).filter((one) => one.includes("/containers/")))
      .length > 0,
  signFiles,
  chooseUnit,
  places: podmanPlaces,
  looseKinds: podmanLooseKinds,
  configRoles: ["registries-conf", "containers-conf", "signature-policy", "quadlet"],
  references: (fresh) => fresh.flatMap(references),
  version: {
    commands: ["podman_*version*", "dpkg_-l", "*rpm_-qa*"],
    line: /^(?:podman version |ii +podman(?::\w+)? +(?:\d+:)?|podman-)(\d+\.\d+\.\d+)/,
  },
  assumeVersion: ({ runtimeVersion }) => assumeVersion(runtimeVersion),
  assumeClient,
  labRuntime: "podman",
  hasDaemon: () => false,
  sanitizer: podmanSanitizer,
  mirrorUrls,
  diagnosis: podmanDiagnosis,
  takeEffect: ({ client, runtime }) =>
    client === "unit" ? `systemctl daemon-reload && systemctl restart ${unitStem(runtime.unit)}` : "",
};
