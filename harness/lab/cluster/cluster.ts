import { requireKnownOptions, UsageError } from "../../support/errors.js";
import { describeStep } from "../../evidence/describe-step.js";
import type { Step } from "../../evidence/results.js";
import { runOnNode, type Command, type RunOutcome } from "../../node/commands.js";
import type { DeadlineOptions } from "../../node/duration.js";
import type { Machine } from "../../node/machine.js";
import type { Node } from "../../node/node.js";
import type { UnitOutcome } from "../../node/unit-jobs.js";
import type { LabState } from "../lab-state.js";
import { ApiServer, type ApiServerOptions } from "./api-server.js";
import { joinNode } from "./join.js";
import { execInPod } from "./pod-exec.js";
import { runPod, type PodOptions, type PodOutcome } from "./pods.js";

export interface ClusterOptions {
  /** False leaves the start to `cluster.start()`, which gives its outcome. */
  start?: boolean;
}

async function kubernetesMachine(state: LabState, node: Node, call: string): Promise<Machine> {
  const machine = state.machines.booted.find(({ address }) => address === node?.address);
  if (machine && (await machine.exec(["sh", "-c", "command -v kube-apiserver"])).status === 0) return machine;
  throw new UsageError(
    `${call} needs a node of this lab with Kubernetes. Get one from lab.node({ kubernetes: true }).`,
  );
}

/**
 * A real API server and the kubelets that have joined it. There is no scheduler or controller manager. The API server
 * and etcd start again after a reboot.
 */
export class Cluster {
  readonly url: string;
  private podCount = 0;

  constructor(
    private readonly server: ApiServer,
    private readonly state: LabState,
  ) {
    this.url = server.url;
  }

  /** Starts or restarts the API server, and waits until it is ready or has ended. */
  start(options: ApiServerOptions = {}): Promise<UnitOutcome> {
    return this.state.unreadFailures.handOver(this.server.start(options));
  }

  /**
   * Enables and restarts the node's kubelet as a member. The outcome is that of its first try to register. The kubelet
   * then asks for no login from the lab's machines.
   */
  async join(node: Node): Promise<Step> {
    const machine = await kubernetesMachine(this.state, node, "cluster.join()");
    return this.state.unreadFailures.handOver(joinNode(this.server, machine, this.state));
  }

  /** Runs kubectl as the administrator, on the API server's node. */
  async kubectl(...words: string[]): Promise<RunOutcome> {
    if (words.some((word) => typeof word !== "string"))
      throw new UsageError('Give cluster.kubectl() each word as an argument of its own, such as ("get", "nodes").');
    return this.state.unreadFailures.handOver(runOnNode(this.server.machine, this.state, ["kubectl", ...words], {}));
  }

  /**
   * Runs the image in a pod on that node, and waits until it has started or failed to. A failed pod is deleted, so that
   * its retries do not appear in the next step's traffic.
   */
  async runPod(node: Node, image: string, options: PodOptions = {}): Promise<PodOutcome> {
    const machine = await kubernetesMachine(this.state, node, "cluster.runPod()");
    const pod = `pod-${++this.podCount}`;
    return this.state.unreadFailures.handOver(runPod(this.server, machine, this.state, { pod, image }, options));
  }

  /** Runs a command in a pod by `kubectl exec`. The step has the traffic of the pod's node. A line runs in `sh`. */
  exec(pod: string, command: Command, options: DeadlineOptions = {}): Promise<RunOutcome> {
    return this.state.unreadFailures.handOver(execInPod(this.server, this.state, pod, command, options));
  }
}

export async function openCluster(state: LabState, node: Node, options: ClusterOptions): Promise<Cluster> {
  requireKnownOptions("lab.cluster()", options, ["start"]);
  const machine = await kubernetesMachine(state, node, "lab.cluster()");
  const cluster = new Cluster(await ApiServer.prepare(machine, state), state);
  if (options.start === false) return cluster;
  const start = await cluster.start();
  if (!start.ok) throw new Error(`lab.cluster() could not start the API server.\n\n${describeStep(start)}`);
  return cluster;
}
