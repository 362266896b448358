import { expect, scenario } from "pullrig";

scenario("the last rule that matches decides", { containerd: "any" }, async ({ lab }) => {
  const image = await lab.publish("quay.io/acme/app:1");
  const node = await lab.node({ egress: "reject" });
  await node.useProxy();

  lab.proxy.allow("*.io");
  lab.proxy.deny("quay.io");
  expect(await node.pull(image)).toFailWith("proxy-denied", { via: "proxy" });
  lab.proxy.allow("quay.io");
  expect(await node.pull(image)).toSucceed({ via: "proxy" });
});
