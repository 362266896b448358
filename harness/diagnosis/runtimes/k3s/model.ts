import { UsageError } from "../../../support/errors.js";
import type { Customer, NodeFile, RuntimeService } from "../../customer.js";
import { unitLoading } from "../../own-files.js";
import { defaultsFolders, places, under, unitStem, type Places } from "../../places.js";
import type { NodeSigns, RuntimeModel } from "../model.js";
import type { Setup } from "../../setup.js";
import { containerdModel } from "../containerd/model.js";
import { writtenMirrors } from "../own-containerd/unread-config.js";
import { assumeBundled, differencesThrough } from "../own-containerd/versions.js";
import { asContainerds } from "../own-containerd/view.js";
import { forVersion } from "../versions.js";
import { diagnosis } from "./diagnosis.js";
import {
  configFolder,
  containerdFolder,
  fixedTemplate,
  flagOf,
  hostsFolder,
  installedUnit,
  registriesPath,
  templatePaths,
} from "./layout.js";
import { looseKinds } from "./loose-files.js";
import { sanitizer } from "./sanitizer.js";
import { spellings } from "./spellings.js";
import { textLines } from "../../../formats/text.js";

const unitsByName = {
  k3s: ["k3s.service", "k3s-agent.service"],
  rke2: ["rke2-server.service", "rke2-agent.service"],
} as const;
type RancherName = keyof typeof unitsByName;

/**
 * By the Dockerfile at each tag of rancher/rke2. k3s is taken to move with it. Before 1.7 containerd cannot follow their
 * hosts files.
 */
const bundledContainerd = {
  ">=1.36.2": "2.3.2",
  "~1.33.10 || ~1.34.6 || >=1.35.3": "2.2.2",
  "~1.31.13 || ~1.32.9 || >=1.33.5": "2.1.4",
  "~1.31.6 || >=1.32.2": "2.0.2",
  "*": "1.7.23",
};

/** RKE2's packages have their units in /usr/lib. */
function environmentFilesOf(unit: string): string[] {
  return [
    ...new Set(installedUnit(unit).environmentFiles.flatMap((path) => [path, path.replace("/usr/local/", "/usr/")])),
  ];
}

function placesFor(name: RancherName): Places {
  return {
    usual: [
      ...places("environment-file", unitsByName[name].flatMap(environmentFilesOf)),
      ...places("registries-yaml", [`${configFolder(name)}/registries.yaml`]),
      ...places("containerd-config", [...templatePaths(name), `${containerdFolder(name)}/config.toml`]),
      ...places("hosts-toml", [`${hostsFolder(name)}/*/hosts.toml`]),
      ...containerdModel.places.usual,
    ],
    dataFolders: ["/etc/rancher", "/var/lib/rancher"],
  };
}

const hasSignsOf = (node: NodeSigns, unit: string): boolean =>
  node.hasUnit(unit) || node.find(...environmentFilesOf(unit)).length > 0;

function isOn(name: RancherName, node: NodeSigns): boolean {
  const hasUnitOf = (one: RancherName): boolean => unitsByName[one].some((unit) => hasSignsOf(node, unit));
  const hasFolder = node.find(`${configFolder(name)}/*`, `${containerdFolder(name)}/*`).length > 0;
  // People put k3s's registries.yaml in RKE2's folder and the reverse, so a unit outweighs a folder.
  return hasUnitOf(name) || (hasFolder && !hasUnitOf(name === "k3s" ? "rke2" : "k3s"));
}

/** RKE2 installs both units on every node, so between two the one with settings of its own is taken. */
function chooseUnit(name: RancherName, node: NodeSigns, logged: string | undefined): string | undefined {
  const units: readonly string[] = unitsByName[name];
  const tests = [
    (unit: string): boolean => unit === logged,
    (unit: string): boolean => node.find(`/.pullrig/running/${unit}`).length > 0,
    (unit: string): boolean => node.hasUnit(unit),
    (unit: string): boolean => node.find(...under(defaultsFolders, unitStem(unit))).length > 0,
    (unit: string): boolean => hasSignsOf(node, unit),
  ];
  return tests.map((test) => units.filter(test)).find((found) => found.length === 1)?.[0];
}

/** Every address in a list, however broken the file is. Rancher writes it as one line of JSON. */
function endpointAddresses(files: readonly NodeFile[]): string[] {
  return files
    .filter(({ role }) => role === "registries-yaml")
    .flatMap(({ content }) => textLines(content))
    .flatMap((line) => line.match(/endpoint":\s*\[[^\]]{0,4096}/g) ?? line)
    .filter((line) => /^\s*(-|endpoints?"?:)/i.test(line))
    .flatMap(
      (line) =>
        line
          .replace(/\s#.*/, "")
          .match(/(?:https?:\/\/)?\w[\w-]{0,62}(?:\.[\w-]{1,63})+(?::\d+)?|https?:\/\/[\w:-]+/g) ?? [],
    );
}

function refuseOtherRuntime(runtime: RuntimeService, files: readonly NodeFile[]): void {
  const flag = ["--docker", "--container-runtime-endpoint"].find(
    (one) => flagOf({ runtime, files }, one) !== undefined,
  );
  if (!flag) return;
  throw new UsageError(
    `${runtime.unit} has ${flag}, so ${runtime.name} does not pull with its own containerd. Name the runtime that does with --runtime.`,
  );
}

function obstacle(setup: Setup): string | undefined {
  const { runtime, cluster: { runtimeSocket, registriesFile } = {} } = setup;
  if (runtimeSocket && !runtimeSocket.includes("/run/k3s/"))
    return `${runtime.name} is told to use the runtime at ${runtimeSocket}, and not its own containerd. Name that runtime with --runtime.`;
  if (registriesFile !== registriesPath(setup) || setup.files.some(({ path }) => path === registriesFile))
    return undefined;
  return `${runtime.name} is told to read ${registriesFile}, which the input lacks. Add that file to it, at that path. If the node lacks it too, ${runtime.name} has no registry settings.`;
}

function completeService({ cluster = {} }: Customer): Partial<RuntimeService> {
  const configuredFlags = {
    ...(cluster.registriesFile && { "--private-registry": cluster.registriesFile }),
    ...(cluster.hasNoDefaultEndpoint && { "--disable-default-registry-endpoint": "" }),
  };
  return Object.keys(configuredFlags).length > 0 ? { configuredFlags } : {};
}

function describe(name: RancherName): RuntimeModel {
  const [unit, ...otherUnits] = unitsByName[name];
  return {
    service: { name, unit },
    otherUnits,
    isOn: (node) => isOn(name, node),
    chooseUnit: (node, logged) => chooseUnit(name, node, logged?.unit),
    completeService,
    kubernetes: { runsOnlyPods: true, hasBuiltInKubelet: true },
    places: placesFor(name),
    ownPath: (path) => path.replace(/^\/etc\/containerd(?=\/(certs\.d\/|config\.toml$))/, containerdFolder(name)),
    configRoles: ["registries-yaml", "containerd-config", "hosts-toml"],
    references: (fresh, files, cluster) =>
      unitsByName[name]
        .filter((one) => fresh.some(({ path }) => path.includes(`/${one}`)))
        .map((one) => registriesPath({ runtime: { name, unit: one }, files }))
        .concat((fresh.length === files.length && cluster?.registriesFile) || [])
        .map((pattern) => ({ pattern, role: "registries-yaml" })),
    packagedUnit(one) {
      const { path, environmentFiles } = installedUnit(one);
      return unitLoading(path, environmentFiles, `${name}'s installer`);
    },
    version: { commands: [`${name}_-*version*`], line: new RegExp(`^${name} version v(1\\.\\d+\\.\\d+)`) },
    programVersion: ({ runtimeVersion }) => forVersion(bundledContainerd, runtimeVersion),
    // What pullrig generates from registries.yaml reads alike on every version.
    differences: differencesThrough((setup) => {
      const source = fixedTemplate(setup);
      return source && asContainerds(setup.files, source);
    }),
    assumeVersion({ runtimeVersion }, logged) {
      const release = runtimeVersion ?? /rke2-runtime:v(1\.\d+\.\d+)/.exec(logged?.message ?? "")?.[1];
      return assumeBundled(name, forVersion(bundledContainerd, release), "1.7");
    },
    assumeClient(files, image, stated, logged) {
      for (const one of unitsByName[name]) refuseOtherRuntime({ name, unit: one }, files);
      const isOwnPull = logged ? logged.client === "unit" : /\/rke2-runtime[:@]/.test(image);
      if (name === "rke2" && isOwnPull && !stated.client)
        return { client: "unit", assumptions: ["rke2 fetches its runtime image by itself, as it starts."] };
      // The pod's sandbox image is fetched as any other is, with what registries.yaml says.
      const assumed = containerdModel.assumeClient([], image, stated, logged);
      return assumed.client === "sandbox"
        ? { client: "cri", assumptions: ["The image is pulled through CRI, as the kubelet does."] }
        : assumed;
    },
    obstacle,
    labRuntime: "containerd",
    hasDaemon: ({ client }) => client !== "unit",
    sanitizer,
    mirrorUrls: (files) => [...endpointAddresses(files), ...writtenMirrors(files).map(({ url }) => url)],
    spellings,
    diagnosis,
  };
}

export const rke2Model: RuntimeModel = describe("rke2");
export const k3sModel: RuntimeModel = { ...describe("k3s"), looseKinds };
