// The one table of what `repro` knows of each runtime and distribution.
import type { Distribution } from "../repro/distribution.js";
import { systemPlaces, type Place, type Places } from "../repro/places.js";
import type { ReproRuntime } from "../repro/runtime.js";
import type { Setup } from "../repro/setup.js";
import { containerdRepro } from "./containerd/repro.js";
import { k3s, rke2 } from "./k3s/distributions.js";
import { microk8s } from "./microk8s/distribution.js";

const reproRuntimes: ReproRuntime[] = [containerdRepro];
export const distributions: Distribution[] = [k3s, rke2, microk8s];

/** The runtime that a customer's node is taken to have. */
export const assumedRuntime = containerdRepro;

export function runtimeOf({ runtime }: Pick<Setup, "runtime">): ReproRuntime {
  return reproRuntimes.find(({ service }) => service.name === runtime.name)!;
}

const owners = [...reproRuntimes, ...distributions, { places: systemPlaces }];
export const allPlaces: Places = {
  usual: owners.flatMap(({ places }) => places.usual),
  dataFolders: owners.flatMap(({ places }) => places.dataFolders),
};

/** Every place where files are looked for, by `collect` and by `repro`. The first that matches a path gives its role. */
export function usualPlaces(): Place[] {
  return allPlaces.usual;
}
