import { classifyFailure } from "../../evidence/failure-kinds.js";

/** What the kubelet has told the API server of a pod. Unlike the pod's state, an event stays. */
export interface PodEvent {
  type: "Normal" | "Warning";
  reason: string;
  message: string;
}

/**
 * For a few seconds after a start, the kubelet may not have found its runtime, noticed the pod network, or read the
 * cluster's services. It then tries the pod again.
 */
function isOfKubeletNotReady({ reason, message }: PodEvent): boolean {
  return (
    classifyFailure(message) === "daemon-down" ||
    reason === "NetworkNotReady" ||
    message.includes("services have not yet been read")
  );
}

/** The kubelet's warnings, once they say that the pod has failed to start. */
export function failureIn(events: readonly PodEvent[], untilBackOff: boolean): string | undefined {
  const warnings = events.filter((event) => event.type === "Warning" && !isOfKubeletNotReady(event));
  const isLast = ({ reason, message }: PodEvent): boolean =>
    reason === "FailedCreatePodSandBox" ||
    (reason === "Failed" && message.startsWith("Error: ") && !(untilBackOff && message === "Error: ErrImagePull"));
  return warnings.some(isLast) ? warnings.map(({ message }) => message).join("\n") : undefined;
}
