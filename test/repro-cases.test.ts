// Each folder of test/cases has a node's files under node/, and perhaps the customer's log.txt.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sharedRig } from "./testing/lab.js";
import { answerOf } from "./testing/repro.js";

const { rig } = sharedRig();

const dropIn = (unit, name = "http-proxy.conf") => `/etc/systemd/system/${unit}.service.d/${name}`;
const config = "/etc/containerd/config.toml";
const works = { verdict: "works", codes: [] };
const proved = (codes, ...fixHas) => ({ verdict: "proved", codes, fixHas });

// Each row: the folder, the flags, the runtime, and the answer: its verdict, its causes, and what its fix says.
const cases = [
  [
    "k3s-mirror-key",
    {},
    "k3s",
    proved([expect.stringMatching(/mirror/)], "registries.yaml", "registry.example.test:5000"),
  ],
  ["rke2-own-pull", {}, "rke2", proved([expect.any(String)], "/etc/default/rke2-agent", "+HTTPS_PROXY=")],
  ["docker-http-only", { image: "nginx:1.25" }, "docker", proved(["http-proxy-only"], dropIn("docker"), "HTTPS_PROXY")],
  ["docker-json-keys", {}, "docker", proved([expect.any(String)], '"https-proxy"', '"no-proxy"')],
  ["crio-proxy-on-docker", {}, "cri-o", proved(["other-unit"], "crio.service.d/")],
  ["podman-ca-folder", {}, "podman", proved([expect.any(String)], "certs.d/registry.example.test/corp-ca.crt")],
  ["podman-in-a-unit", {}, "podman", proved(["other-unit"], "image-pull.service.d/")],
  ["nerdctl-daemon-proxy", {}, "containerd", proved([expect.any(String)], "nerdctl", "HTTPS_PROXY=")],
  ["air-gapped-sandbox", {}, "containerd", proved(["sandbox-image"], '"registry.example.test:5000/pause:3.9"')],
  ["ctr-private-ca", {}, "containerd", proved([expect.any(String)], "CA")],
  ["sandbox-login", {}, "containerd", proved(["sandbox-login"], config)],
  ["config-path-and-mirrors", {}, "containerd", proved(["config-conflict"], "registry.mirrors")],
  ["kind-local-registry", {}, "containerd", { verdict: "ambiguous", codes: ["registry-down", "registry-port"] }],
  ["registry-down", {}, "containerd", { verdict: "reproduced", codes: ["registry-down"] }],
  ["ca-named-pem", {}, "containerd", proved(["ca-not-crt"], "inspection.crt", "update-ca-certificates")],
  ["ntlm-only", {}, "containerd", proved(["proxy-ntlm"], "cntlm")],
  [
    "cluster-no-proxy",
    {},
    "containerd",
    { verdict: "proved", fixHas: [dropIn("containerd"), dropIn("kubelet"), "10.20.0.10"] },
  ],
  [
    "first-proxy",
    { proxy: "http://proxy.example.test:8080" },
    "containerd",
    proved(["no-proxy-set"], "NO_PROXY=", "localhost", ".svc"),
  ],
  ["first-proxy", {}, "containerd", { verdict: "reproduced", codes: ["no-proxy-set"] }],
  ["table-twice", {}, "containerd", proved([expect.any(String)], "SystemdCgroup")],
  [
    "dotted-config-path",
    {},
    "containerd",
    proved(["no-config-path"], 'registry.config_path = "/etc/containerd/certs.d"'),
  ],
  ["ipv6-proxy", {}, "containerd", { verdict: "cannot-tell", codes: [] }],
  ["sound-accented-name", {}, "containerd", works],
  ["sound-control-folder", {}, "containerd", works],
  ["sound-hosts-elsewhere", {}, "containerd", works],
  ["sound-k3s-drop-in", {}, "k3s", works],
  ["sound-microk8s", {}, "microk8s", works],
  ["sound-newer-config", {}, "containerd", works],
  ["sound-other-port", { image: "harbor.example.test/prod/api:2.3" }, "containerd", works],
  ["sound-socks", {}, "containerd", works],
  ["sound-state-specifier", {}, "containerd", works],
  ["sound-hosts-elsewhere", { client: "ctr" }, "containerd", proved(["ctr-no-hosts-dir"], "--hosts-dir")],
  [
    "internal-docker-hub",
    { image: "nginx:1.25", internal: ["docker.io"] },
    "containerd",
    proved(["no-proxy-not-listed"]),
  ],
];

describe.concurrent("repro", () => {
  test.for(cases)("%s %j", async ([name, flags, runtime, { fixHas = [], ...expected }], context) => {
    const [node, log] = ["node", "log.txt"].map((entry) => join(import.meta.dirname, "cases", name, entry));
    const evidence = existsSync(log) ? { log } : { image: "quay.io/acme/app:1" };
    const answer = await answerOf(rig, context, [node], { ...evidence, ...flags });
    expect(answer, answer.printed).toMatchObject({ runtime, ...expected });
    for (const words of fixHas) expect(answer.fix, answer.printed).toContain(words);
    expect(answer.printed.split("\n").length, answer.printed).toBeLessThanOrEqual(30);
    if (answer.verdict !== "proved") expect(answer.diff).toBe("");
  });
});
