import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { findFailures } from "./failures.js";

const saved = (name) => readFileSync(new URL(`../../../../test/cases/${name}/log.txt`, import.meta.url), "utf8");
const journal = (identifier, text) => `Mar 04 10:00:40 w1 ${identifier}[71]: ${text}\n`;
const exited = (unit) => `Mar 04 10:00:40 w1 systemd[1]: ${unit}: Main process exited, code=exited, status=1/FAILURE\n`;
const image = "quay.io/acme/app:1";
const dial = "dial tcp 203.0.113.7:443: i/o timeout";
const ping = 'Get "https://quay.io/v2/"';
const head = 'Head "https://quay.io/v2/acme/app/manifests/1"';
const daemon = "Error response from daemon:";
const resolve = `failed to resolve reference "${image}": failed to do request: ${head}: ${dial}`;
const docker = { runtimes: ["docker"], client: undefined };
const apiCall = (end) =>
  journal("kubelet", `"Unable to register node" err="Post \\"https://cp:6443/api/v1/nodes\\": ${end}"`);

test.for([
  ["cluster-no-proxy", { kind: "proxy-denied", notAPull: "cluster", url: "https://10.20.0.10:6443/api/v1/nodes" }],
  ["config-path-and-mirrors", { notAPull: "start", unit: "containerd.service" }],
  ["crio-proxy-on-docker", { runtimes: ["cri-o"], image: "registry.k8s.io/pause:3.5", client: undefined }],
  ["docker-http-only", { ...docker, kind: "dial-timeout", image: undefined }],
  ["docker-json-keys", { ...docker, kind: "config-invalid", notAPull: "start", unit: "docker.service" }],
  ["kind-local-registry", { client: undefined, image: "localhost:5001/app:latest" }],
  ["nerdctl-daemon-proxy", { client: "nerdctl" }],
  ["ntlm-only", { kind: "proxy-auth-required", image }],
  ["podman-in-a-unit", { client: "podman", runtimes: ["podman"], unit: "image-pull.service" }],
  ["rke2-own-pull", { client: "unit", image: "registry.example.test/rancher/rke2-runtime:v1.32.5-rke2r1" }],
  ["sandbox-login", { client: "sandbox", notAPull: undefined }],
])("reads the case %s", ([name, failure]) => {
  expect(findFailures(saved(name)).at(-1)).toMatchObject(failure);
});

test.for([
  [
    `$ sudo docker pull --platform linux/arm64 ${image}\n${daemon} ${ping}: context deadline exceeded`,
    { ...docker, image },
  ],
  [`Unable to find image 'nginx:1' locally\ndocker: ${daemon} Get https://mirror.test/v2/: EOF.`, { image: "nginx:1" }],
  [`${daemon} ${resolve}`, { ...docker, image }],
  [
    `$ docker pull ${image}\nGet https://cdn.test/v2/all/app/manifests/1: read: connection reset by peer`,
    { image, url: "https://cdn.test/v2/all/app/manifests/1" },
  ],
  [`$ docker pull ${image}\nGet https://other.test/v2/a/b/manifests/1: EOF`, { image: "other.test/a/b:1" }],
  [
    `Error: unable to pull ${image}: Error fetching blob: invalid status code from registry 403 (Forbidden)`,
    { image, kind: "registry-unauthorized" },
  ],
  [`${daemon} ${head}: Get "https://auth.test/token": ${dial}`, { image, url: "https://auth.test/token" }],
  [`${daemon} pull access denied for acme/app, repository does not exist`, { image: "acme/app" }],
  [
    `Failed to pull image "${image}": rpc error: code = Unknown desc = ${daemon} ${ping}: ${dial}`,
    { ...docker, image },
  ],
  [
    `\t[ERROR ImagePull]: failed to pull image ${image}: output: ${daemon} ${ping}: ${dial}\n, error: exit status 1`,
    { image },
  ],
  [`FATA[0030] pulling image: rpc error: code = Unknown desc = ${resolve}`, { client: undefined }],
  [
    `FATA[0030] pulling image: rpc error: desc = pinging container registry quay.io: ${ping}: ${dial}`,
    { runtimes: ["cri-o"] },
  ],
  [`# microk8s ctr image pull ${image}\nctr: ${resolve}`, { runtimes: ["microk8s"], client: "ctr" }],
  [journal("k3s", resolve) + exited("backup.service"), { runtimes: ["k3s"], unit: undefined }],
  [
    journal("rke2", `failed to get runtime image ${image}: ${ping}: ${dial}; Get "http://quay.io/v2/": ${dial}`) +
      exited("rke2-agent.service"),
    { url: "https://quay.io/v2/", unit: "rke2-agent.service" },
  ],
  [JSON.stringify({ SYSLOG_IDENTIFIER: "crio", MESSAGE: `${ping}: ${dial}` }), { unit: "crio.service" }],
  [
    journal("dockerd", 'failed to start daemon: invalid mirror: "m.test" is not a valid URI'),
    { kind: "config-invalid", notAPull: "start" },
  ],
  ["Cannot connect to the Docker daemon at unix:///var/run/docker.sock.", { ...docker, notAPull: "start" }],
  ["Unable to connect to the server: Service Unavailable", { notAPull: "cluster" }],
  [apiCall("net/http: TLS handshake timeout"), { notAPull: "cluster" }],
  [apiCall("EOF") + journal("containerd", resolve) + apiCall("EOF"), { image, notAPull: undefined }],
])("reads %s", ([log, failure]) => {
  expect(findFailures(log)).toMatchObject([failure]);
});

test.for([
  apiCall("dial tcp 10.0.0.1:6443: connect: connection refused"),
  journal("kubelet", 'err="Pod \\"a\\" is invalid: spec: Forbidden: pod updates may not change fields"'),
])("blames no proxy for %s", (log) => {
  expect(findFailures(log)).toEqual([]);
});
