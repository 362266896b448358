import { expect, test } from "vitest";
import { project, pullrig, resultsIn, scenarioFile } from "./testing/cli.js";

const dropIn = "/etc/systemd/system/containerd.service.d/proxy.conf";
const install = (line) =>
  `await node.run("mkdir -p $(dirname ${dropIn}); printf '[Service]\\\\n%s\\\\n' " + ${line} + " >${dropIn}; systemctl restart containerd");`;
const pull = "expect(await node.pull(image)).toSucceed();";

/** What each scenario does, and the line that its reason must have. */
const cases = {
  "a script forgets daemon-reload": [
    `${install('"Environment=HTTPS_PROXY=" + lab.proxy.url')} ${pull}`,
    /^Likely cause \(.*proxy\.conf:2\): The running containerd does not have the HTTPS_PROXY .* systemctl daemon-reload/,
  ],
  "a wrong password, in a file that the unit names": [
    `lab.proxy.requireLogin({ user: "svc", password: "right-s3cret" });
    await node.write("/opt/proxy.env", "HTTPS_PROXY=http://svc:wrong-s3cret@" + lab.proxy.address + ":3128\\n");
    await node.dropIn("containerd", "proxy.conf", "[Service]\\nEnvironmentFile=/opt/proxy.env\\n");
    await node.restart("containerd"); ${pull}`,
    /^Likely cause \(\/opt\/proxy\.env:1\): The proxy does not accept the password/,
  ],
  "an allow-list that changes after the pull": [
    `lab.proxy.allow("docker.io"); await node.useProxy();
    const early = await node.pull(image);
    lab.proxy.clearRules(); await node.pull(image);
    expect(early).toSucceed();`,
    /^Likely cause: The proxy's allow-list lacks quay\.io/,
  ],
  "a decrypting proxy": [
    `await lab.proxy.intercept(); await node.useProxy(); ${pull}`,
    /^Likely cause: The proxy decrypts TLS/,
  ],
  "ctr under sudo, and another matcher": [
    `const outcome = await node.pull(image, { client: "ctr", as: "sudo", env: { HTTPS_PROXY: lab.proxy.url } });
    expect(outcome.ok).toBe(true);`,
    /^Likely cause: The shell has the proxy, but sudo removes it/,
  ],
  "Docker, with a proxy for HTTP alone": [
    `const host = await lab.node({ runtime: "docker", name: "host", egress: "reject" });
    await host.config(JSON.stringify({ proxies: { "http-proxy": lab.proxy.url } }));
    await host.restart("docker"); expect(await host.pull(image)).toSucceed();`,
    /^Likely cause \(\/etc\/docker\/daemon\.json:1\): Only http-proxy is set/,
  ],
  "no rule fits": [`await node.useProxy(); expect(await node.pull("quay.io/acme/app:2")).toSucceed();`],
  "a file is written after the pull": [
    `const early = await node.pull(image);
    await node.dropIn("containerd", "proxy.conf", "[Service]\\nEnvironment=HTTPS_PROXY=" + lab.proxy.url);
    expect(early).toSucceed();`,
  ],
  "a file is removed after the pull": [
    `await node.dropIn("containerd", "proxy.conf", "[Service]\\nEnvironment=HTTPS_PROXY=" + lab.proxy.url);
    const early = await node.pull(image);
    await node.run("rm ${dropIn}");
    expect(early).toSucceed();`,
  ],
  "the node's files cannot be read": [`await node.run("rm $(command -v tar)"); ${pull}`],
};

test("a failed expectation on a pull names the likely cause, where the evidence holds one", async (context) => {
  const scenarios = Object.entries(cases).map(
    ([name, [body]]) => `scenario(${JSON.stringify(name)}, async ({ lab }) => {
      const image = await lab.publish("quay.io/acme/app:1");
      const node = await lab.node({ egress: "reject" });
      ${body}
    });`,
  );
  const cwd = project(context, { "why.scenario.ts": scenarioFile(scenarios.join("\n")) });
  const { status, output } = await pullrig(["run", "why.scenario.ts", "--containerd", "1.7"], { cwd });

  expect(status, output).toBe(1);
  const { cells } = resultsIn(cwd);
  expect(cells).toHaveLength(scenarios.length);
  for (const { scenario, verdict, reason } of cells) {
    const [, wanted] = cases[scenario];
    const line = /^Likely cause.*/m.exec(reason)?.[0];
    expect.soft([verdict, line], `${scenario}: ${reason}`).toEqual(["fail", wanted && expect.stringMatching(wanted)]);
    expect.soft(reason, scenario).toMatch(/\n\n(Step|Last step): pull /);
    if (line) expect.soft(output).toContain(line);
  }
  expect(output + JSON.stringify(cells)).not.toMatch(/s3cret|proved/);
});
