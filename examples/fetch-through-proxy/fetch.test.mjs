// Node's own fetch ignores HTTPS_PROXY, so behind a corporate firewall it never connects. undici's agent reads the variable.
// Needs: npm install --save-dev pullrig testcontainers undici@7. Run it with: node --test
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { after, before, test } from "node:test";
import { startRig } from "pullrig/lab";
import { GenericContainer } from "testcontainers";

const undici = dirname(createRequire(import.meta.url).resolve("undici/package.json"));
const url = "https://quay.io/v2/acme/app/tags/list";
let rig, app;

before(async () => {
  rig = await startRig();
  const lab = await rig.lab();
  await lab.publish("quay.io/acme/app:1");
  const container = new GenericContainer(process.env.NODE_IMAGE || "node:22-slim")
    .withEntrypoint(["sleep", "infinity"])
    .withEnvironment({ HTTPS_PROXY: lab.proxy.url })
    .withCopyDirectoriesToContainer([{ source: undici, target: "/app/node_modules/undici" }])
    .withWorkingDir("/app");
  app = await lab.attach(container, { egress: "reject" });
});

after(() => rig?.close());

const node = (program) => app.run(["node", "--input-type=module", "--eval", program]);

test("the broken twin: fetch goes past the proxy, and the firewall stops it", async () => {
  const step = await node(`console.log(await (await fetch("${url}")).text());`);

  assert.match(step.stderr, /ECONNREFUSED/);
  assert.equal(step.route, "direct");
});

test("with undici's proxy agent, it goes through the proxy", async () => {
  const step = await node(`
    import { EnvHttpProxyAgent, fetch } from "undici";
    console.log(await (await fetch("${url}", { dispatcher: new EnvHttpProxyAgent() })).text());`);

  assert.ok(step.ok, step.message);
  assert.deepEqual(JSON.parse(step.stdout).tags, ["1"]);
  assert.equal(step.route, "proxy");
});
