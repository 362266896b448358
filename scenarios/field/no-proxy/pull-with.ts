import type { Lab, Step } from "pullrig";

/** Boots a node, with a registry inside its firewall. Each call of the result sets NO_PROXY, and pulls from there. */
export async function nodeThatPullsFrom(lab: Lab, registry: string): Promise<(noProxy: string) => Promise<Step>> {
  const image = await lab.publish(`${registry}/acme/app:1`, { internal: true });
  const node = await lab.node({ egress: "reject" });
  return async (noProxy) => {
    await node.useProxy({ noProxy });
    return node.pull(image);
  };
}
