import { expect, type Lab, type Step } from "pullrig";

/** Boots a node. Each call of the result gives its containerd just that assignment, and pulls. */
export async function nodeThatPullsWith(lab: Lab): Promise<(assignment: string) => Promise<Step>> {
  const image = await lab.publish("quay.io/acme/app:1");
  const node = await lab.node({ egress: "reject" });
  return async (assignment) => {
    await node.dropIn("containerd", "proxy.conf", `[Service]\nEnvironment="${assignment}"\n`);
    expect(await node.restart("containerd")).toSucceed();
    return node.pull(image);
  };
}
