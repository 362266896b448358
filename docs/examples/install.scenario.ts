import { expect, scenario } from "pullrig";

scenario("install.sh sends public pulls to the proxy, and internal ones past it", async ({ lab }) => {
  const publicImage = await lab.publish("quay.io/acme/app:1");
  const internalImage = await lab.publish("registry.corp.test/acme/app:1", { internal: true });
  lab.proxy.allow("quay.io");
  const node = await lab.node({ egress: "reject" });
  expect(await node.pull(publicImage)).toFailWith("connection-refused", { via: "direct" });

  await node.copy(new URL("./install.sh", import.meta.url), "/opt/install.sh");
  expect(await node.run(["sh", "/opt/install.sh", lab.proxy.url], { as: "sudo" })).toSucceed();

  expect(await node.environment("containerd")).toMatchObject({ HTTPS_PROXY: lab.proxy.url });
  expect(await node.pull(publicImage)).toSucceed({ via: "proxy" });
  expect(await node.pull(internalImage)).toSucceed({ via: "direct" });
});
