import { expect, scenario } from "pullrig";
import { deploy } from "./cluster.js";

scenario("4d fix: manage_etc_hosts is false from the start", { containerd: "any" }, async ({ lab }) => {
  const { useEtcd } = await deploy(lab, { manageEtcHosts: false });

  expect(await useEtcd()).toSucceed({ via: "direct" });
});

scenario("4d fix: the agent skips loopback addresses", { containerd: "any" }, async ({ lab }) => {
  const { useEtcd } = await deploy(lab, { skipLoopback: true });

  expect(await useEtcd()).toSucceed({ via: "direct" });
});
