// Real journals, as `collect` packs them, in the place of a log.
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCollect } from "../bench/diagnosis/round-trips/collect.js";
import { prepareCase } from "../harness/diagnosis/case.js";
import { project } from "./testing/cli.js";
import { sharedRig } from "./testing/lab.js";

const { withLab } = sharedRig();
const image = "quay.io/acme/app:1";
const proxyAt = (url) => `[Service]\nEnvironment=HTTPS_PROXY=${url}\n`;

async function errorsOn(node, context) {
  const cwd = project(context, { "node.tar.gz": (await runCollect(node, [])).archive });
  const { errors, logged } = await prepareCase([join(cwd, "node.tar.gz")], { image });
  await node.run("rm /root/node.tar.gz");
  expect(logged).toBe(errors[0]);
  return errors;
}

test.for(["1.4", "2.1"])("containerd %s's errors count until the pull succeeds", (version, context) =>
  withLab(async (lab) => {
    await lab.publish(image);
    const node = await lab.node({ egress: "reject" });
    await node.pull(image);
    expect(await errorsOn(node, context)).toMatchObject([{ stage: "connect", host: "quay.io", route: "direct" }]);

    const store = "/var/lib/containerd/io.containerd.content.v1.content";
    await node.dropIn("containerd", "proxy.conf", proxyAt(lab.proxy.url));
    await node.run(
      `mkdir -p ${store} && mount -t tmpfs -o size=4k full ${store} && head -c 4096 /dev/zero >${store}/filler`,
    );
    await node.restart("containerd");
    expect((await node.pull(image)).ok).toBe(false);
    expect(await errorsOn(node, context)).toMatchObject([{ image, innermost: "no space left on device" }]);

    await node.run(`mount -o remount,size=64m ${store}`);
    expect(await node.pull(image)).toSucceed();
    expect(await errorsOn(node, context)).toEqual([]);
  }, version),
);

test("dockerd's error counts, and its warnings before it do not", (context) =>
  withLab(async (lab) => {
    await lab.publish(image);
    const node = await lab.node({ egress: "reject", runtime: "docker" });
    expect(await errorsOn(node, context)).toEqual([]);
    await node.pull(image);
    expect(await errorsOn(node, context)).toMatchObject([{ host: "quay.io", innermost: "connection refused" }]);
  }));
