import type { RuntimeDiagnosis } from "../repro/diagnose/analysis.js";
import type { Distribution } from "../repro/distribution.js";
import { systemPlaces, type Place } from "../repro/places.js";
import { containerdDiagnosis } from "./containerd/diagnosis.js";
import { containerdPlaces } from "./containerd/places.js";
import { k3s, rke2 } from "./k3s/distributions.js";
import { microk8s } from "./microk8s/distribution.js";

/** By the runtime's name. */
export const runtimeDiagnoses: Record<string, RuntimeDiagnosis> = { containerd: containerdDiagnosis };

export const distributions: Distribution[] = [k3s, rke2, microk8s];

/** Every place where files are looked for, by `collect` and by `repro`. The first that matches a path gives its role. */
export function usualPlaces(): Place[] {
  return [containerdPlaces, ...distributions.map(({ places }) => places), systemPlaces].flatMap(({ usual }) => usual);
}
