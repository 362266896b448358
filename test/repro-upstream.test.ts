// Nodes whose answer depends on what their own program, in their own version, does.
import { describe, expect, test } from "vitest";
import { project } from "./testing/cli.js";
import { sharedRig } from "./testing/lab.js";
import { answerOf } from "./testing/repro.js";

const { rig } = sharedRig();

const version = (line) => ({ "/.pullrig/versions": `${line}\n` });
const containerd22 = version("containerd github.com/containerd/containerd/v2 v2.2.5 abc");
const mirrorFor = (owner) => ({ [`/etc/${owner}/certs.d/quay.io/hosts.toml`]: '[host."https://mirror.corp.test"]\n' });
const k3sMirror = "mirrors:\n  quay.io:\n    endpoint:\n      - https://mirror.corp.test\n";
const crioPolicy = (path) => ({
  "/etc/crio/crio.conf": `[crio.image]\nsignature_policy = "${path}"\n`,
  [path]: '{"default":[{"type":"reject"}]}\n',
  "/etc/containers/policy.json": '{"default":[{"type":"insecureAcceptAnything"}]}\n',
});
const internal = { internal: ["quay.io"] };

// Each row: its name, the node's files, the flags, the verdict, and the first finding.
const cases = [
  [
    "a systemd mistake on containerd 2.2 is proved on 2.1",
    {
      ...containerd22,
      "/etc/containerd/config.toml": "version = 3\n",
      "/etc/systemd/system/containerd.service.d/proxy.conf": 'Environment="HTTPS_PROXY=http://proxy.corp.test:3128"\n',
    },
    {},
    "proved",
    { code: "no-section" },
  ],
  [
    "MicroK8s 1.35 pulls on containerd 2.1",
    {
      ...version("microk8s v1.35.0"),
      "/var/snap/microk8s/current/args/certs.d/quay.io/hosts.toml": '[host."https://mirror.corp.test"]\n',
    },
    {},
    "works",
  ],
  [
    "k3s reads the file that config.yaml names",
    {
      "/etc/rancher/k3s/config.yaml": "private-registry: /opt/site/mirrors.yaml\n",
      "/opt/site/mirrors.yaml": k3sMirror,
    },
    {},
    "works",
  ],
  [
    "Docker's classic store ignores hosts.toml",
    { ...version("Docker version 28.1.1, build a"), "/etc/docker/daemon.json": "{}\n", ...mirrorFor("docker") },
    {},
    "reproduced",
    { code: "hosts-toml-unsupported" },
  ],
  [
    "Docker 26 uses a mirror that has a path",
    { "/etc/docker/daemon.json": '{"registry-mirrors": ["https://mirror.corp.test/hub"]}\n' },
    { image: "nginx:1.25" },
    "works",
  ],
  ...["/etc/crio/policy.json", "/opt/site/policy.json"].map((path) => [
    `CRI-O obeys the policy at ${path}`,
    crioPolicy(path),
    internal,
    "proved",
    { code: "policy-rejects", file: path },
  ]),
  [
    "CRI-O has a file of credentials for its pause image",
    { "/etc/crio/crio.conf": '[crio.image]\nglobal_auth_file = "/var/lib/kubelet/config.json"\n' },
    { image: "reg.corp.test/pause:3.10", registryLogin: true },
    "reproduced",
    { code: "registry-login-refused", line: 2 },
  ],
];

describe.concurrent("repro", () => {
  test.for(cases)("%s", async ([, files, flags, verdict, finding], context) => {
    const answer = await answerOf(rig, context, [project(context, files)], { image: "quay.io/acme/app:1", ...flags });
    expect(answer.verdict, answer.printed).toBe(verdict);
    expect(answer.results[0].causes[0], answer.printed).toEqual(finding && expect.objectContaining(finding));
  });
});
