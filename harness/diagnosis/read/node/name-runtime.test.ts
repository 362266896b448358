import { expect, test } from "vitest";
import { prepareCase } from "../../case.js";
import { findingsOf, unexplainedBy } from "../../find/index.js";
import { dropIn, dropInPath, folderOf, unit } from "../testing/inputs.js";

const image = "quay.io/acme/app:1";
const journal = (...lines) => lines.map((line) => `Jan 02 09:00:00 node ${line}\n`).join("");
const failedStart = journal(
  "systemd[1]: Starting docker.service - Docker Application Container Engine...",
  "dockerd[7]: unable to configure the Docker daemon with file /etc/docker/daemon.json: the following directives don't match any configuration option: https-proxy",
  "systemd[1]: docker.service: Failed with result 'exit-code'.",
);
const failedPull = (program) =>
  journal(
    `${program}[9]: level=error msg="PullImage \\"${image}\\" failed" error="failed to pull and unpack image \\"${image}\\": failed to do request: Head \\"https://quay.io/v2/acme/app/manifests/1\\": dial tcp 203.0.113.7:443: i/o timeout"`,
  );
const dockerHost = {
  "/usr/lib/systemd/system/containerd.service": unit,
  "/usr/lib/systemd/system/docker.service": "[Service]\nExecStart=/usr/bin/dockerd\n",
  "/etc/docker/daemon.json": '{ "proxies": { "https-proxy": "http://proxy.corp.test:3128" } }\n',
  "/.pullrig/running/containerd.service": "",
};
const dockerDown = { ...dockerHost, "/.pullrig/journals/docker.service": failedStart };
const k3s = {
  "/etc/systemd/system/k3s.service": "[Service]\nExecStart=/usr/local/bin/k3s server\n",
  "/.pullrig/running/k3s.service": "",
};

async function answerOf(files, flags = {}) {
  const known = await prepareCase([folderOf(files)], { image, ...flags });
  const { runtime, runtimeGuess } = known.customer;
  const unexplained = unexplainedBy(known, findingsOf(known)).map(({ source }) => source);
  return { runtime: runtime.name, logged: known.logged?.source, isGuess: runtimeGuess !== undefined, unexplained };
}

test("a runtime that failed to start is explained, and not the one that still runs", async () => {
  expect(await answerOf(dockerDown)).toMatchObject({ runtime: "docker", logged: "the journal of docker.service:2" });
});

test("a failure that a later start has superseded chooses nothing", async () => {
  const recovered =
    failedStart + journal("systemd[1]: Starting docker.service...", "systemd[1]: Started docker.service.");
  const answer = await answerOf({ ...dockerHost, ...k3s, "/.pullrig/journals/docker.service": recovered });
  expect(answer).toEqual({ runtime: "k3s", logged: undefined, isGuess: true, unexplained: [] });
});

test("a failed pull shows which runtime pulls, and another's error is unexplained", async () => {
  const answer = await answerOf({ ...dockerDown, ...k3s, "/.pullrig/journals/k3s.service": failedPull("k3s") });
  expect(answer).toMatchObject({ runtime: "k3s", isGuess: false });
  expect(answer.unexplained).toContain("the journal of docker.service:2");
});

test("--runtime outranks a journal, whose error stays unexplained", async () => {
  expect(await answerOf(dockerDown, { runtime: "containerd" })).toMatchObject({
    runtime: "containerd",
    isGuess: false,
    unexplained: ["the journal of docker.service:2"],
  });
});

test.for([
  ["containerd alone", false, { [dropInPath]: dropIn }],
  ["podman beside Docker", true, { ...dockerHost, "/etc/containers/registries.conf": "" }],
  [
    "Docker beside a kubelet's containerd",
    true,
    { ...dockerHost, "/var/lib/kubelet/config.yaml": "kind: KubeletConfiguration\n" },
  ],
])("with no error, the runtime of %s is a guess: %s", async ([, isGuess, files]) => {
  expect(await answerOf(files)).toMatchObject({ isGuess });
});
