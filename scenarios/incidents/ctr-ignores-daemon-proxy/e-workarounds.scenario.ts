import { expect, scenario } from "pullrig";
import { calico, workerWithDaemonProxy } from "./calico.js";

scenario("1e workaround: a private registry inside the firewall", async ({ lab }) => {
  const image = await lab.publish("registry.customerdomain/cdk/calico/node:v3.6.1", {
    format: "docker",
    internal: true,
  });
  const node = await workerWithDaemonProxy(lab);

  expect(await node.pull(image, { client: "ctr" })).toSucceed({ via: "direct" });
});

scenario("1f workaround: import a gzipped docker save archive", async ({ lab }) => {
  const node = await workerWithDaemonProxy(lab);
  await node.write("/root/calico-node.tar.gz", await lab.archive(calico));

  const imported = await node.run("gunzip --stdout /root/calico-node.tar.gz | ctr image import -");

  expect(imported).toSucceed({ via: "none" });
  expect(imported.traffic).toEqual([]);
  expect(await node.images()).toContainEqual(expect.objectContaining({ name: calico }));
});
