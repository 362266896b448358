// The calls within the cluster that a log shows to have failed, and the unit whose variables each was made with.
import { type LoggedFailure } from "../read/log/index.js";
import { canBeLabHost } from "../../formats/image-reference.js";
import { runtimeOf } from "../runtimes/index.js";
import type { ClusterCall, Setup } from "../setup.js";
import { kubeletUnit } from "./places.js";

export interface LoggedCall extends ClusterCall {
  failure: LoggedFailure;
}

export const unknownCaller =
  "No pull failed, but a call to the cluster's API server did, and the log does not show that the kubelet or a network plugin made it. If it was kubectl, kubeadm or a pod, put the address in the NO_PROXY of that shell or pod.";

const mostCalls = 4;
const ofNetworkPlugin = /plugin type=|(set ?up|destroy|teardown|create) (pod )?network|networkPlugin cni/i;
const ofKubelet = /register node|node status|node lease|ensure lease|status for pod/i;

/** Undefined for kubectl, kubeadm or a pod, whose variables the node's units do not give. */
function unitBehind({ message, unit, runtimes }: LoggedFailure, { runtime }: Setup): string | undefined {
  const { hasBuiltInKubelet, kubeletStartsNetworkPlugin } = runtimeOf({ runtime }).kubernetes ?? {};
  // The kubelet logs the network plugin's error, whichever process started the plugin.
  if (ofNetworkPlugin.test(message)) return kubeletStartsNetworkPlugin ? kubeletUnit : runtime.unit;
  if (hasBuiltInKubelet) return runtimes?.includes(runtime.name) ? runtime.unit : undefined;
  return unit === kubeletUnit || (!unit && ofKubelet.test(message)) ? kubeletUnit : undefined;
}

/** Of the calls by one unit to one address, only the newest is kept. */
export function loggedCalls(failures: readonly LoggedFailure[], setup: Setup): LoggedCall[] {
  const calls = new Map<string, LoggedCall>();
  for (const failure of failures.filter(({ notAPull }) => notAPull === "cluster")) {
    const [unit, { target }] = [unitBehind(failure, setup), failure];
    if (!unit || !target || !canBeLabHost(target.host)) continue;
    calls.set(`${unit} ${target.host}`, { unit, host: target.host, port: target.port, failure });
  }
  return [...calls.values()].slice(-mostCalls);
}
