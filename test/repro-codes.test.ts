// The cause codes that no other table of cases brings about.
import { describe, expect, test } from "vitest";
import { project } from "./testing/cli.js";
import { sharedRig } from "./testing/lab.js";
import { answerOf } from "./testing/repro.js";

const { rig } = sharedRig();

const proxy = "http://proxy.corp.test:3128";
const dropIn = (...lines) => ({
  "/etc/systemd/system/containerd.service.d/proxy.conf": `[Service]\n${lines.join("\n")}\n`,
});
const withProxy = dropIn(`Environment=HTTPS_PROXY=${proxy}`);
const config = (...lines) => ({ "/etc/containerd/config.toml": `${lines.join("\n")}\n` });
const ca = "/usr/local/share/ca-certificates/corp.crt";
const pem = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
const mirror = { internal: ["mirror.corp.test"] };
const podmanMirror = (...lines) =>
  ["[[registry]]", 'location = "quay.io"', "[[registry.mirror]]", 'location = "mirror.corp.test"', ...lines, ""].join(
    "\n",
  );

// Each row: the code, the verdict, the files and the flags.
const rows = [
  ["air-gap", "reproduced", config("version = 2"), { airGap: true }],
  [
    "ca-not-in-bundle",
    "proved",
    { ...withProxy, [ca]: pem, "/.pullrig/not-in-bundle": `${ca}\n` },
    { intercept: true },
  ],
  ["ca-not-pem", "proved", { ...withProxy, [ca]: Buffer.from([0x30, 0x82, 0x01, 0xa0]) }, { intercept: true }],
  ["cri-disabled", "proved", { ...withProxy, ...config('disabled_plugins = ["cri"]') }, {}],
  [
    "ctr-ignores-registries",
    "proved",
    { "/etc/rancher/k3s/registries.yaml": 'mirrors:\n  quay.io:\n    endpoint: ["https://mirror.corp.test"]\n' },
    { ...mirror, client: "ctr" },
  ],
  [
    "hosts-toml-unsupported",
    "proved",
    {
      ...config(
        "version = 2",
        '[plugins."io.containerd.grpc.v1.cri".registry]',
        'config_path = "/etc/containerd/certs.d"',
      ),
      "/etc/containerd/certs.d/quay.io/hosts.toml": '[host."https://mirror.corp.test"]\n',
    },
    { ...mirror, containerd: "1.4" },
  ],
  [
    "mirror-tag-only",
    "proved",
    { "/etc/containers/registries.conf": podmanMirror('pull-from-mirror = "tag-only"') },
    { ...mirror, image: `quay.io/acme/app@sha256:${"ab".repeat(32)}` },
  ],
  // Nothing but the flag says that there is a firewall.
  ["no-proxy-set", "reproduced", config("version = 2"), { egress: "reject" }],
  ["proxy-negotiate", "reproduced", withProxy, { proxyAuth: "negotiate" }],
  [
    "registries-not-read",
    "proved",
    { "/home/ann/.config/containers/registries.conf": podmanMirror() },
    { ...mirror, runtime: "podman", shell: "sudo" },
  ],
  [
    "unquoted-spaces",
    "proved",
    dropIn(`Environment=HTTPS_PROXY=${proxy}`, "Environment=NO_PROXY=localhost, .corp.test"),
    { image: "registry.corp.test/acme/app:1", internal: ["registry.corp.test"] },
  ],
];

describe.concurrent("repro names", () => {
  test.for(rows)("%s", async ([code, verdict, files, flags], context) => {
    const answer = await answerOf(rig, context, [project(context, files)], { image: "quay.io/acme/app:1", ...flags });
    expect(answer, answer.printed).toMatchObject({ verdict, codes: [code] });
  });
});
