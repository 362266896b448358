import { afterAll, expect, test } from "vitest";
import { RigError } from "../harness/support/errors.js";
import "../harness/index.js";
import { Rig } from "../harness/lab/rig.js";

const rig = new Rig();
afterAll(() => rig.close());

test("useProxy gives the runtime a login and a NO_PROXY, and close() removes the node", async () => {
  const lab = await rig.lab({ containerd: "1.7" });
  const login = { user: "CORP\\svc", password: 'p@ss %h"w$rd' };
  lab.proxy.requireLogin(login);
  const outside = await lab.publish("quay.io/acme/app:1");
  const inside = await lab.publish("registry.corp.test/acme/app:1", { internal: true });
  const node = await lab.node({ egress: "reject" });

  await node.useProxy();
  expect(await node.pull(outside)).toFailWith("proxy-auth-required", { via: "proxy" });
  await node.useProxy({ login, noProxy: ["localhost", ".corp.test"] });
  expect(await node.pull(outside)).toSucceed({ via: "proxy" });
  expect(await node.pull(inside)).toSucceed({ via: "direct" });

  await expect(node.useProxy({ no_proxy: "x" })).rejects.toThrow(/no option "no_proxy".*noProxy/);
  await node.config("not TOML");
  await expect(node.useProxy()).rejects.toThrow(/could not restart containerd.*failed to load TOML/s);

  const { docker } = await rig.engine();
  const nodes = () => docker.listContainers({ all: true, filters: { name: [`${rig.runId}-.*-node`] } });
  expect(await nodes()).toHaveLength(1);
  await lab.close();
  await lab.close();
  expect(await nodes()).toEqual([]);
});

test("a doubled backslash in a drop-in is in effect, and a lab that broke rejects at its close", async () => {
  const lab = await rig.lab();
  const node = await lab.node();
  await node.dropIn("containerd", "domain.conf", String.raw`[Service]${"\n"}Environment="ACCOUNT=CORP\\svc"`);
  const { settings } = await node.restart("containerd");
  expect(settings).toMatchObject([{ written: "CORP\\svc", effective: "CORP\\svc", status: "in-effect" }]);

  const { docker } = await rig.engine();
  const [{ Id }] = await docker.listContainers({ filters: { name: [`${rig.runId}-.*-node`] } });
  await docker.getContainer(Id).kill();
  await node.run("true").catch(() => undefined);
  await expect(lab.close()).rejects.toThrow(RigError);
});

test("a lab has one containerd", async () => {
  await expect(rig.lab({ containerd: "1.6,1.7" })).rejects.toThrow("A lab has one containerd");
});
