// The one table of what `repro` knows of each runtime.
import { proxyVariables } from "../../formats/proxy-variables.js";
import { unitEnvironment, type UnitEnvironment } from "../../formats/systemd/unit-environment.js";
import { clusterPlaces } from "../cluster/places.js";
import type { RuntimeService } from "../customer.js";
import { layoutPlaces } from "../layouts.js";
import { servicePlaces, systemPlaces, unitStem, type Place, type Places } from "../places.js";
import { unitsOf, type RuntimeModel } from "./model.js";
import type { Setup } from "../setup.js";
import { containerdModel } from "./containerd/model.js";
import { crioModel } from "./cri-o/model.js";
import { dockerModel } from "./docker/model.js";
import { k3sModel, rke2Model } from "./k3s/model.js";
import { microk8sModel } from "./microk8s/model.js";
import { podmanModel } from "./podman/model.js";

/** Where a node has the files of two, the earlier one is taken to pull: a runtime comes before those that it brings along. */
export const runtimeModels: RuntimeModel[] = [
  microk8sModel,
  rke2Model,
  k3sModel,

  crioModel,

  dockerModel,

  containerdModel,

  podmanModel,
];

/** The runtime that a node is taken to have, when nothing names one. */
export const assumedRuntime = containerdModel;

export function runtimeOf({ runtime }: Pick<Setup, "runtime">): RuntimeModel {
  return runtimeModels.find(({ service }) => service.name === runtime.name)!;
}

/** The variables that the files give the process of the runtime's unit. */
export function serviceEnvironment(setup: Pick<Setup, "runtime" | "files">): UnitEnvironment {
  return runtimeOf(setup).diagnosis.environment?.(setup) ?? unitEnvironment(setup.runtime.unit, setup.files);
}

/** The proxy variables that the files give the runtime's unit, by name. */
export function serviceProxyVariables(setup: Pick<Setup, "runtime" | "files">): Record<string, string> {
  const { variables } = serviceEnvironment(setup);
  return proxyVariables(Object.fromEntries([...variables].map(([name, { value }]) => [name, value])));
}

/** The command that makes a set-up's changed files count. Empty if none is needed. */
export function restartCommand(setup: Setup): string {
  const usual = `systemctl daemon-reload && systemctl restart ${unitStem(setup.runtime.unit)}`;
  return runtimeOf(setup).takeEffect?.(setup) ?? usual;
}

const dataFolders = [...runtimeModels, { places: systemPlaces }].flatMap(({ places }) => places.dataFolders);

/** The places on a node where this service pulls. The first that matches a path gives its role. */
export function placesOf(runtime: RuntimeService): Places {
  const owners = [runtimeOf({ runtime }), { places: systemPlaces }];
  return { usual: [...servicePlaces(runtime.unit), ...owners.flatMap(({ places }) => places.usual)], dataFolders };
}

/** Every place where a node with any runtime has files: what `collect` packs. */
export function usualPlaces(): Place[] {
  return [
    ...runtimeModels.flatMap((runtime) => [...unitsOf(runtime).flatMap(servicePlaces), ...runtime.places.usual]),
    ...systemPlaces.usual,
    ...clusterPlaces,
    ...layoutPlaces,
  ];
}
