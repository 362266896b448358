import { join } from "node:path";
import { expect, test } from "vitest";
import { project, pullrig } from "./testing/cli.js";
import { sharedRig } from "./testing/lab.js";
import { answerOf } from "./testing/repro.js";

const { rig } = sharedRig();

const P = "http://proxy.corp.test:3128";
const json = (text) => ({ "/etc/docker/daemon.json": `{\n  "data-root": "/srv/docker",\n  ${text}\n}\n` });
const proxied = { "/etc/systemd/system/docker.service.d/a.conf": `[Service]\nEnvironment=HTTPS_PROXY=${P}\n` };
const ca = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
const inside = { image: "registry.corp.test:5000/app:1", internal: ["registry.corp.test:5000"] };
const failed = (why) => `Error response from daemon: Get "https://registry.corp.test:5000/v2/": ${why}`;
const notTls = failed("http: server gave HTTP response to HTTPS client");
const untrusted = failed("tls: failed to verify certificate: x509: certificate signed by unknown authority");
const hostsTwice =
  "dockerd[1]: unable to configure the Docker daemon with file /etc/docker/daemon.json: the following directives are specified both as a flag and in the configuration file: hosts: (from flag: [fd://], from file: [tcp://0.0.0.0:2375])";

// Each row: the causes, the files, the flags, and a text of the fix.
test.for([
  [["json-syntax"], json(`"proxies": {“https-proxy”: "${P}"},`), {}, `+  "proxies": {"https-proxy": "${P}"}\n`],
  [
    ["flag-conflict"],
    { ...json('"hosts": ["tcp://0.0.0.0:2375"]'), ...proxied },
    { log: hostsTwice },
    "/usr/bin/dockerd",
  ],
  [["environment-file-unused"], { ...json('"debug": true'), "/etc/default/docker": `HTTPS_PROXY=${P}\n` }, {}, "File="],
  [["registry-plain-http"], json('"debug": true'), { ...inside, log: notTls }, '+  "insecure-registries"'],
  [
    ["certs-d-folder"],
    { "/etc/docker/certs.d/registry.corp.test/ca.crt": ca },
    { ...inside, log: untrusted },
    ":5000/ca.crt",
  ],
])("%j", async ([codes, files, { log, ...flags }, fix], context) => {
  const folder = project(context, files);
  const logged = log && { log: join(project(context, { log }), "log") };
  const answer = await answerOf(rig, context, [folder], { image: "quay.io/acme/app:1", ...flags, ...logged });
  expect(answer).toMatchObject({ runtime: "docker", verdict: "proved", codes });
  expect(answer.fix).toContain(fix);
});

test("a failure that only an old Docker has is reproduced on the oldest, and is not called proved", async (context) => {
  const mirror = "http://mirror.corp.test/repository/hub/";
  const cwd = project(context, {
    "node/etc/docker/daemon.json": JSON.stringify({ "registry-mirrors": [mirror] }),
    log: `failed to start daemon: invalid mirror: path, query, or fragment at end of the URI "${mirror}"\n`,
  });
  const { status, output } = await pullrig(["repro", "node", "--log", "log"], { cwd });
  expect(status, output).toBe(1);
  expect(output).toMatch(/^Reproduced: .*fails on docker 20\.10\.5.*only an old docker.*daemon\.json:1/ms);
});
