import { expect, scenario } from "pullrig";
import { pause, privateRanges, runCharm } from "./charm.js";

scenario("2c a 235 MB Environment= line is silently ignored", async ({ lab }) => {
  await lab.publish(pause);
  const node = await lab.node({ egress: "drop" });

  const restart = await runCharm(node, { model: { proxy: lab.proxy.url, noProxy: privateRanges } });

  expect(restart).toBeSilentlyIgnored("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY");
  expect(restart.settings).toContainEqual(expect.objectContaining({ name: "NO_PROXY", writtenBytes: 245_851_135 }));
  expect(await node.sandbox()).toFailWith("dial-timeout", { via: "direct", message: "failed to get sandbox image" });
});

scenario("2d a 778 KB NO_PROXY keeps containerd from starting", async ({ lab }) => {
  const node = await lab.node({ egress: "drop" });

  const restart = await runCharm(node, { model: { proxy: lab.proxy.url, noProxy: "10.0.0.0/16" } });

  expect(restart).toFailWith("argument-list-too-long", {
    via: "none",
    message: /Failed at step EXEC spawning \S+containerd: Argument list too long/,
  });
  expect(restart.status).toMatchObject({ active: false, exitStatus: 203 });
});
