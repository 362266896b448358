// Written by `pullrig repro`. Run it with: pullrig run repro.scenario.ts
// Passwords are stand-ins of the same shape. Lines that were kept out of the lab are blank.
import { expect, scenario, type Lab, type Step } from "pullrig";

scenario(
  "the customer's set-up fails with proxy-not-tls on 1.7",
  { containerd: "1.7", about: { cause: "HTTPS_PROXY has the scheme https, but the proxy speaks http. The scheme says how to reach the proxy, not what goes through it." } },
  async ({ lab }) => {
    expect(await asFound(lab)).toFailWith("proxy-not-tls", { via: "proxy" });
  },
);

async function asFound(lab: Lab): Promise<Step> {
  lab.proxy.moveTo("proxy.acme.example:8080");
  lab.proxy.requireLogin({ user: "svc", password: "xxxxx@xxxxxx" });
  const image = await lab.publish("quay.io/acme/app:1");
  lab.translate({}); // No packet leaves the node for an outside address.
  const node = await lab.node({ egress: "reject" });
  await node.write("/etc/systemd/system/containerd.service.d/http-proxy.conf", `[Service]
Environment="HTTPS_PROXY=https://svc:xxxxx%%40xxxxxx@proxy.acme.example:8080"
Environment="NO_PROXY=localhost,.acme.example"
`);
  await node.write("/etc/containerd/config.toml", `version = 2
`);
  const start = await node.restart("containerd");
  if (!start.ok) return start;
  return node.pull(image);
}

scenario(
  "the fixed set-up pulls on 1.7",
  { containerd: "1.7" },
  async ({ lab }) => {
    expect(await withFix(lab)).toSucceed({ via: "proxy" });
  },
);

async function withFix(lab: Lab): Promise<Step> {
  lab.proxy.moveTo("proxy.acme.example:8080");
  lab.proxy.requireLogin({ user: "svc", password: "xxxxx@xxxxxx" });
  const image = await lab.publish("quay.io/acme/app:1");
  lab.translate({}); // No packet leaves the node for an outside address.
  const node = await lab.node({ egress: "reject" });
  await node.write("/etc/systemd/system/containerd.service.d/http-proxy.conf", `[Service]
Environment="HTTPS_PROXY=http://svc:xxxxx%%40xxxxxx@proxy.acme.example:8080"
Environment="NO_PROXY=localhost,.acme.example"
`);
  await node.write("/etc/containerd/config.toml", `version = 2
`);
  const start = await node.restart("containerd");
  if (!start.ok) return start;
  return node.pull(image);
}
