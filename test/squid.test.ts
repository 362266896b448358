import { expect, test } from "vitest";
import { parseColumns } from "../harness/lab/columns.js";
import { Rig } from "../harness/lab/rig.js";
import { project, pullrig, resultsIn, scenarioFile } from "./testing/cli.js";

const scenarios = scenarioFile(String.raw`
// The test judges these outcomes from the results.
const mayFail = async (step) => (await step).ok;

async function nodeWith(lab, url) {
  const node = await lab.node({ egress: "reject" });
  await node.useProxy({ proxy: url });
  return node;
}

scenario("rules", async ({ lab }) => {
  const image = await lab.publish("eu.quay.io/team/app:1");
  const node = await nodeWith(lab, lab.proxy.url);
  for (const change of [
    () => lab.proxy.allow("quay.io", "*.eu.quay.io", ".quay.io:80", "-i"),
    () => lab.proxy.allow(lab.proxy.address + "/16"),
    () => lab.proxy.deny("*.QUAY.io:443"),
    () => lab.proxy.allow(".eu.quay.io"),
    () => lab.proxy.cannotReach("eu.quay.io"),
  ]) {
    change();
    await node.restart("containerd");
    await mayFail(node.pull(image));
  }
});

scenario("logins", async ({ lab }) => {
  const image = await lab.publish("quay.io/team/app:1");
  const login = { user: "CORP\\Svc one", password: 'p@ss: %41"#é' };
  lab.proxy.requireLogin(login);
  lab.proxy.requireLogin({ ...login, password: "a second one" });
  const node = await nodeWith(lab, lab.proxy.urlWith({ ...login, password: "not this one" }));
  await mayFail(node.pull(image));
  await node.useProxy({ proxy: lab.proxy.urlWith(login) });
  await mayFail(node.pull(image));
});

scenario("tunnels and garbage", async ({ lab }) => {
  const image = await lab.publish("quay.io/team/app:1");
  const node = await nodeWith(lab, lab.proxy.url);
  const viaProxy = "curl -fsS --noproxy '' --proxy " + lab.proxy.url;
  await node.run("bash -c 'exec 3<>/dev/tcp/" + lab.proxy.host + "/3128; printf \"CONNECT quay.io:443 HTTP/1.1\\r\\n\\r\\n\" >&3; head -n 1 <&3; setsid sleep 60 >/dev/null 2>&1 &'");
  await node.run("true");
  await mayFail(node.run(viaProxy + " http://127.0.0.1:3128/"));
  await node.useProxy({ proxy: lab.proxy.url.replace("http:", "https:") });
  await mayFail(node.pull(image));
});

scenario("addresses", async ({ lab }) => {
  const { address } = await lab.registry("quay.io");
  const node = await lab.node({ egress: "reject" });
  const connect = async (host) =>
    (await node.run("curl -sk -o /dev/null -w '%{http_connect}' --proxy " + lab.proxy.url + " https://" + host + "/v2/")).stdout;
  const other = await lab.registry("ghcr.io");
  lab.proxy.deny(other.address);
  expect(await connect("quay.io")).toBe("200");
  lab.dns.set("quay.io", other.address);
  expect(await connect("quay.io")).toBe("403");
  lab.dns.set("quay.io", "NXDOMAIN");
  expect(await connect("quay.io")).toMatch(/^50/);
  lab.dns.reset("quay.io");
  expect(await connect("quay.io")).toBe("200");
  lab.proxy.cannotReach("quay.io");
  expect(await connect(address)).toMatch(/^50/);
  lab.dns.set("alias.test", address);
  expect(await connect("alias.test")).toMatch(/^50/);
});

scenario("interception", async ({ lab }) => {
  await lab.proxy.intercept();
});
`);

test("Squid gives the same kinds and routes as our proxy, and skips what it cannot do", async (context) => {
  const cwd = project(context, { "engines.scenario.ts": scenarios });
  const run = (...flags) => pullrig(["run", "engines.scenario.ts", "--containerd", "1.7", ...flags], { cwd });
  const ours = await run("--out", "ours");
  expect(ours.status, ours.output).toBe(0);
  const { status, output } = await run("--proxy-engine", "squid", "--baseline", "ours/results.json", "--out", "squid");
  expect(status, output).toBe(0);
  expect(output).toMatch(/The engines agree: .* in the 4 cells that both ran\. 1 more did not run under both\./);

  const { cells, runs } = resultsIn(cwd, "squid");
  const [rules, logins, tunnels, , interception] = cells;
  const outcomes = ({ steps }) =>
    steps.filter(({ action }) => action !== "restart").map(({ failure, route }) => `${failure ?? "ok"} ${route}`);
  expect(outcomes(rules)).toEqual([
    "proxy-denied proxy",
    "ok proxy",
    "proxy-denied proxy",
    "ok proxy",
    "proxy-bad-gateway proxy",
  ]);
  // A restart closes the last pull's tunnels, which is no traffic of its own.
  expect(rules.steps.filter(({ action, route }) => action === "restart" && route !== "none")).toEqual([]);
  expect(outcomes(logins)).toEqual(["proxy-auth-required proxy", "ok proxy"]);
  expect(outcomes(tunnels)).toEqual(["ok proxy", "ok none", expect.stringMatching(/ proxy$/), "proxy-not-tls proxy"]);

  const seenByProxy = ({ traffic }) => traffic.filter(({ seenBy }) => seenBy === "proxy");
  expect(rules.steps.flatMap(seenByProxy)).toContainEqual(
    expect.objectContaining({ answer: "403", rule: "deny *.QUAY.io:443" }),
  );
  const [open, , outside] = tunnels.steps.filter(({ action }) => action === "run").map(seenByProxy);
  expect(open).toMatchObject([{ request: "CONNECT", host: "quay.io", port: 443, answer: "200" }]);
  // Ours says 502, so this answer is Squid's own.
  expect(outside).toMatchObject([{ host: "127.0.0.1", answer: "503" }]);

  expect(interception).toMatchObject({ verdict: "skipped", reason: expect.stringContaining("TLS interception") });
  expect(interception.rerun).toContain("--proxy-engine squid");
  expect(runs).toMatchObject([{ proxyEngine: "squid" }]);

  const merge = await pullrig(["merge", "ours", "squid", "--out", "both"], { cwd });
  expect(merge).toMatchObject({ status: 2, output: expect.stringContaining("Conflict in the proxy engine") });
});

test("a Squid that dies breaks the rig, with its last words", async ({ onTestFinished }) => {
  const rig = new Rig({ proxyProgram: "squid" });
  onTestFinished(() => rig.close());
  const error = await rig.withLab(parseColumns("1.7")[0], async (lab, state) => {
    lab.proxy.deny("quay.io");
    await state.beginStep();
    const { docker } = await rig.engine();
    const [gateway] = await docker.listContainers({ filters: { name: [`${rig.runId}-gateway`] } });
    const Cmd = ["sh", "-c", "kill -9 $(grep -lx squid /proc/[0-9]*/comm | cut -d / -f 3)"];
    await (await docker.getContainer(gateway.Id).exec({ Cmd })).start({ Detach: true });
    return new Promise((resolve) => state.watchdog.onFailure(resolve));
  });
  expect(error.message).toMatch(/Accepting HTTP Socket connections.*Squid failed: SIGKILL/s);
});
