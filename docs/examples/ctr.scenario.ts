import { expect, scenario } from "pullrig";

scenario("ctr uses the daemon's proxy only from containerd 2.0", async ({ lab, containerd }) => {
  const image = await lab.publish("quay.io/acme/app:1");
  const node = await lab.node({ egress: "drop" });
  await node.dropIn("containerd", "proxy.conf", `[Service]\nEnvironment="HTTPS_PROXY=${lab.proxy.url}"\n`);
  expect(await node.restart("containerd")).toSucceed();

  const pull = await node.pull(image, { client: "ctr" });

  if (containerd.satisfies(">=2")) expect(pull).toSucceed({ via: "proxy" });
  else expect(pull).toFailWith("dial-timeout", { via: "direct" });
});
