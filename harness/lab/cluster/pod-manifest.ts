import { UsageError } from "../../support/errors.js";
import { assignmentsOf } from "../../node/shell.js";

export interface PodSpec {
  /** The program and its arguments, in the place of the image's own. */
  command?: readonly string[];
  /** The container's variables. It inherits none from the node. */
  env?: Record<string, string>;
  /** False gives the pod a network of its own. The lab adds a CNI bridge with NAT if /etc/cni/net.d has no network. */
  hostNetwork?: boolean;
  /** The names of secrets in the namespace `default`. */
  imagePullSecrets?: readonly string[];
}

/** Kubernetes reads `$(NAME)` as a variable, and `$$` as one dollar sign. */
function literal(text: string): string {
  return text.split("$").join("$$");
}

export function manifestOf(name: string, nodeName: string, image: string, spec: PodSpec): string {
  const { command, env = {}, hostNetwork = true, imagePullSecrets = [] } = spec;
  if (!Array.isArray(imagePullSecrets))
    throw new UsageError('"imagePullSecrets" must be a list of the names of secrets, such as ["acme"].');
  if (command !== undefined && !(Array.isArray(command) && command[0] && command.every((w) => typeof w === "string")))
    throw new UsageError('"command" of cluster.runPod() must be a list of words, such as ["echo", "hello"].');
  if (typeof env !== "object" || env === null || Array.isArray(env))
    throw new UsageError('"env" of cluster.runPod() takes values by name, such as { http_proxy: lab.proxy.url }.');
  if (typeof hostNetwork !== "boolean") throw new UsageError('"hostNetwork" must be true or false.');
  const variables = assignmentsOf(env).map((assignment) => {
    const [variable, ...value] = assignment.split("=");
    return { name: variable, value: literal(value.join("=")) };
  });
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name },
    spec: {
      // With these two, it needs no scheduler or cluster DNS.
      nodeName,
      dnsPolicy: "Default",
      hostNetwork,
      restartPolicy: "Never",
      terminationGracePeriodSeconds: 1,
      imagePullSecrets: imagePullSecrets.map((secret: string) => ({ name: secret })),
      containers: [{ name: "app", image, imagePullPolicy: "Always", command: command?.map(literal), env: variables }],
    },
  });
}
