import { expect, test } from "vitest";
import { findingsJson } from "./answer/json.js";
import { prepareCase } from "./case.js";
import { findingsOf } from "./find/index.js";
import { Secrets } from "./quoting/secrets.js";
import { dropIn, folderOf, proxy } from "./read/testing/inputs.js";

const dial = "dial tcp 203.0.113.7:443: i/o timeout";
const ofDocker = `Error response from daemon: Get "https://quay.io/v2/": ${dial}\n`;
const ofPodman = `Error: initializing source docker://quay.io/acme/app:1: pinging container registry quay.io: Get "https://quay.io/v2/": ${dial}\n`;
const ofContainerd = `failed to pull image "quay.io/acme/app:1": failed to do request: Head "https://quay.io/v2/acme/app/manifests/1": ${dial}\n`;
const webPage =
  'failed to pull image "quay.io/acme/app:1": failed to unpack image on snapshotter : unexpected media type text/html for sha256:7b1e: not found\n';

const users = "/home/ann/.config/systemd/user/docker.service";
const systems = "/etc/systemd/system/docker.service.d/proxy.conf";
const snaps = "/etc/systemd/system/snap.docker.dockerd.service";
const quadlet = "/home/ann/.config/containers/systemd/web.container";
const httpOnly = dropIn.replace("HTTPS", "HTTP");
const machine = (lines) => `version: v1alpha1\nmachine:\n  token: PLANTED\n${lines}`;
const machineConfig = "/system/state/config.yaml";

async function answerFor(files, log) {
  const known = await prepareCase([folderOf(files)], { log: "log" }, log);
  const findings = findingsOf(known);
  const secrets = new Secrets(
    known,
    findings.flatMap(({ remedy }) => remedy?.setup ?? []),
  );
  return { obstacle: known.obstacle, ...findingsJson({ setup: known.setup, findings, unexplained: [] }, secrets) };
}

test.for([
  ["rootless Docker", { [`${users}.d/a.conf`]: httpOnly }, ofDocker, `http-proxy-only ${users}.d/a.conf:2`, users],
  ["rootless Docker", { [users]: "[Service]\n", [systems]: dropIn }, ofDocker, `misnamed-folder ${systems}:2`, users],
  ["Docker's snap", { [snaps]: "[Service]\n", [systems]: dropIn }, ofDocker, `other-unit ${systems}:2`, snaps],
  [
    "rootless podman",
    { [quadlet]: `[Container]\nImage=quay.io/acme/app:1\nEnvironment=HTTPS_PROXY=${proxy}\n` },
    ofPodman,
    `${quadlet}:3`,
    "/home/ann/.config/systemd/user/web.service.d",
  ],
  [
    "Talos",
    { "worker.yaml": machine(`  env:\n    http_proxy: ${proxy}\n`) },
    ofContainerd,
    `http-proxy-only ${machineConfig}:5`,
    "talosctl",
  ],
  [
    "Talos",
    {
      "worker.yaml": machine("  registries:\n    mirrors:\n      quay.io:\n        endpoints: [https://m.test/quay]\n"),
    },
    webPage,
    `mirror-path ${machineConfig}:7`,
    "talosctl",
  ],
])("%s is read at its own paths, and not replayed (%#)", async ([name, files, log, cause, inFix]) => {
  const answer = await answerFor(files, log);
  const [{ code, file, line, fix }] = answer.findings;
  expect(`${code} ${file}:${line}`).toContain(cause);
  expect(fix.diff + fix.instructions.join()).toContain(inFix);
  expect(fix.command).toBe("");
  expect(answer.obstacle).toContain(`The lab cannot rebuild ${name}`);
  expect(JSON.stringify(answer)).not.toContain("PLANTED");
});

test.for([
  [
    "a mirror's path",
    machine("  registries:\n    mirrors:\n      quay.io:\n        endpoints: [https://m.test/quay]\n"),
    webPage,
    '[host."https://m.test/v2/quay"]',
  ],
  [
    "a proxy with a password",
    machine("  env:\n    http_proxy: http://ann:PLANTED@p.test:3128\n"),
    ofContainerd,
    "=http://ann:***@p.test:3128",
  ],
])("Talos's fix for %s gives the new value, and no file to edit", async ([, config, log, value]) => {
  const [{ fix }] = (await answerFor({ "worker.yaml": config }, log)).findings;
  expect(fix.diff).toBe("");
  expect(fix.instructions[0]).toContain(value);
  expect(fix.instructions.join()).not.toMatch(/\/etc\/|PLANTED/);
});

test("a user's services inherit /etc/environment, so its proxy is not blamed", async () => {
  const files = { [users]: "[Service]\n", "/etc/environment": `HTTPS_PROXY=${proxy}\n` };
  expect((await answerFor(files, ofDocker)).findings.map(({ code }) => code)).not.toContain("login-environment");
});

const talosMirror =
  "  registries:\n    mirrors:\n      quay.io:\n        endpoints:\n          - https://m.test/quay\n";

test("a tab among spaces is read if only one width fits, and refused if its width decides the meaning", async () => {
  const withTab = (line) => ({ "worker.yaml": machine(talosMirror.replace(new RegExp(` +(?=${line})`), "\t")) });
  expect((await answerFor(withTab("- https"), webPage)).findings[0]).toMatchObject({ code: "mirror-path", line: 8 });
  await expect(answerFor(withTab("mirrors"), webPage)).rejects.toThrow(/worker.yaml:5: .*indented with a tab/);
});

test("a mirror's address that has no path is not blamed for one", async () => {
  const { findings } = await answerFor({ "worker.yaml": machine(talosMirror.replace("/quay\n", "\n")) }, webPage);
  expect(findings.map(({ code }) => code)).toEqual(["web-page"]);
});
