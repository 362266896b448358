import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startRig } from "pullrig/lab";

const rig = await startRig();
after(() => rig.close());

test("containerd pulls through the proxy once it is given one", async (t) => {
  const lab = await rig.lab({ containerd: "1.7" });
  t.after(() => lab.close());
  const image = await lab.publish("quay.io/acme/app:1");
  const node = await lab.node({ egress: "reject" });

  assert.equal((await node.pull(image)).failure, "connection-refused");
  await node.useProxy();
  const { ok, route } = await node.pull(image);
  assert.deepEqual({ ok, route }, { ok: true, route: "proxy" });
});
