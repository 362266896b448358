import { expect, scenario, type Lab } from "pullrig";

const seed = "/var/lib/cloud/seed/nocloud";
// No service of an added package starts at boot, so these are the four stages by hand.
const stages = ["init --local", "init", "modules --mode config", "modules --mode final"];

/** Gives the user data to cloud-init on a fresh node, and then pulls as the kubelet would. */
async function pullAfter(userData: string, lab: Lab) {
  const image = await lab.publish("quay.io/acme/app:1");
  const node = await lab.node({ packages: ["cloud-init"], egress: "reject" });
  await node.copy(new URL("lab.cfg", import.meta.url), "/etc/cloud/cloud.cfg.d/99-lab.cfg");
  await node.copy(new URL(userData, import.meta.url), `${seed}/user-data`);
  await node.write(`${seed}/meta-data`, "instance-id: node\n");

  const boot = await node.run(stages.map((stage) => `cloud-init ${stage}`).join(" && "));
  expect(boot).toSucceed({ via: "none" });
  return node.pull(image);
}

scenario("cloud-init user data gives containerd the proxy", { containerd: "any" }, async ({ lab }) => {
  expect(await pullAfter("user-data.yaml", lab)).toSucceed({ via: "proxy" });
});

scenario("user data that forgets daemon-reload has no effect", { containerd: "any" }, async ({ lab }) => {
  const pull = await pullAfter("broken-user-data.yaml", lab);
  expect(pull).toFailWith("connection-refused", { via: "direct" });
  expect(pull.settings).toMatchObject([{ name: "HTTPS_PROXY", effective: null }]);
});
