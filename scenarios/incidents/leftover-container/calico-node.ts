// A stand-in for the Calico charm: a unit that runs a container with ctr.
import { expect, type Node, type NodeOptions, type ScenarioContext } from "pullrig";

/** It signals the old container, deletes it at once, and ignores errors. */
export const signalThenDelete = `ExecStartPre=-/usr/bin/ctr task kill calico-node
ExecStartPre=-/usr/bin/ctr container delete calico-node`;

export const killWaitDelete = `ExecStartPre=-/usr/bin/ctr task kill calico-node
ExecStartPre=/bin/sh -c 'while ctr task list | grep -q "^calico-node .*RUNNING"; do sleep 0.5; done'
ExecStartPre=-/usr/bin/ctr container delete calico-node`;

// It takes ten seconds to exit.
const workload = '#!/bin/sh\ntrap "sleep 10; exit" TERM\nsleep infinity &\nwait\n';

export async function nodeRunningCalico(
  { lab, containerd }: ScenarioContext,
  cleanUp: string,
  options?: NodeOptions,
): Promise<Node> {
  const files = { "/bin/calico-node": workload };
  const image = await lab.publish("rocks.canonical.com/cdk/calico/node:v3.10.1", { internal: true, files });
  const node = await lab.node(options);
  expect(await node.pull(image, { client: "ctr" })).toSucceed();

  // A lab node may have no cgroup controllers.
  const shares = containerd.satisfies(">=1.6") ? "--cpu-shares 0" : "";
  await node.unit(
    "calico-node",
    `[Service]
Type=oneshot
RemainAfterExit=yes
${cleanUp}
ExecStart=/usr/bin/ctr run --detach --null-io --net-host ${shares} ${image} calico-node /bin/calico-node
`,
  );
  expect(await node.start("calico-node")).toSucceed();
  await node.waitFor("the workload to set its signal handler", ["pgrep", "--exact", "--full", "sleep infinity"]);
  return node;
}
