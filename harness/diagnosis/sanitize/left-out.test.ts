import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { prepareCase } from "../case.js";
import { collectScript } from "../collect/index.js";
import { findingsOf, unexplainedBy } from "../find/index.js";
import { stockNodes } from "./testing/stock-nodes.js";

/** The case of these files as they are, and of `collect`'s archive of them. */
async function casesOf(files, flags = {}) {
  const folder = mkdtempSync(join(tmpdir(), "pullrig-settings-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [root, archive, log] = ["node", "node.tar.gz", "log"].map((name) => join(folder, name));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(root + path), { recursive: true });
    writeFileSync(root + path, text);
  }
  const env = { ...process.env, PULLRIG_ROOT: root };
  execFileSync("sh", ["-s", archive], { input: collectScript(), env, stdio: "pipe" });
  writeFileSync(log, flags.log ?? "");
  const given = { image: "quay.io/acme/app:1", ...flags, ...(flags.log && { log }) };
  return Promise.all([root, archive].map((input) => prepareCase([input], given)));
}

const dropIn = "/etc/systemd/system/containerd.service.d/site.conf";
const config = "/etc/containerd/config.toml";
const cri = 'plugins."io.containerd.grpc.v1.cri"';
const service = (...lines) => ({ [dropIn]: ["[Service]", ...lines, ""].join("\n") });
const toml = (...lines) => ({ [config]: ["version = 2", ...lines, ""].join("\n") });
const hosts = (registry) => ({ [`/etc/containerd/certs.d/${registry}/hosts.toml`]: '\nclient = "/etc/a.pem"\n' });
const dockerd = (flags) => ({
  "/etc/systemd/system/docker.service": `[Service]\nExecStart=/usr/bin/dockerd ${flags}\n`,
});
const dockerClient = "/root/.docker/config.json";
const k3s = (name, text) => ({ [`/etc/rancher/k3s/${name}.yaml`]: text });
const policy = (registry) => ({
  "/etc/containers/policy.json": `{"default":[{"type":"insecureAcceptAnything"}],\n"transports":{"docker":{"${registry}":[{"type":"signedBy"}]}}}`,
});

test.each(Object.keys(stockNodes))("a stock node of %s has nothing unknown", async (name) => {
  for (const known of await casesOf(stockNodes[name])) expect(known.unexplained).toEqual([]);
});

test.each([
  ["IPAddressDeny", service("IPAddressDeny=any")],
  ["PrivateNetwork", service("PrivateNetwork=yes")],
  ["BindReadOnlyPaths", service("BindReadOnlyPaths=/etc/other.conf:/etc/resolv.conf")],
  ["ExecStart", service("ExecStart=/usr/bin/ip netns exec blue containerd")],
  ["ExecStartPre", service("ExecStartPre=/opt/site/prepare")],
  ["config", service("ExecStart=/usr/bin/containerd --config /etc/not-given.toml")],
  ["GODEBUG", service("Environment=GODEBUG=netdns=cgo API_TOKEN=abc")],
  ["TMPDIR", service("Environment=TMPDIR=/scratch")],
  ["SSL_CERT_DIR", service("Environment=SSL_CERT_DIR=/xxx/xxxxx")],
  ["snapshotter", toml(`${cri}.containerd.snapshotter = "stargz"`)],
  ["disabled_plugins", toml('disabled_plugins = ["io.containerd.snapshotter.v1.overlayfs"]')],
  ["cert_file", toml(`${cri}.registry.configs."quay.io".tls.cert_file = "/etc/a.pem"`)],
  ["key_of_tomorrow", toml(`${cri}.key_of_tomorrow = true`)],
  ["client", hosts("quay.io")],
  ["authorization-plugins", { "/etc/docker/daemon.json": '{"debug": true,\n"authorization-plugins": ["opa"]}' }],
  ["currentContext", { [dockerClient]: '{"auths": {},\n"currentContext": "rootless"}', ...dockerd("") }],
  ["credsStore", { [dockerClient]: '{"auths": {},\n"credsStore": "pass"}', ...dockerd("") }],
  ["userns-remap", dockerd("-H fd:// --userns-remap default")],
  ["credential-helpers", { "/etc/containers/registries.conf": '\ncredential-helpers = ["ecr-login"]\n' }],
  ["env", { "/etc/containers/containers.conf": '[engine]\nenv = ["CONTAINERS_REGISTRIES_CONF=/etc/r.conf"]\n' }],
  ["signedBy", policy("quay.io")],
  ["big_files_temporary_dir", { "/etc/crio/crio.conf": '[crio.image]\nbig_files_temporary_dir = "/scratch"\n' }],
  ["embedded-registry", k3s("config", "token: abc\nembedded-registry: true\n")],
  ["cert_file", k3s("registries", "configs:\n  quay.io: {tls: {cert_file: /etc/a.pem}}\n")],
])("%s is unknown, at its line (%#)", async (text, files) => {
  const source = expect.stringContaining(`${Object.keys(files)[0].slice(1)}:2`);
  for (const known of await casesOf(files)) {
    expect(known.unexplained).toEqual([{ source, text }]);
    expect(known.leftOut[0]).toMatch(new RegExp(`:2: ${text}$`));
  }
});

test.each([
  ["an unrelated secret", service("Environment=DB_PASSWORD=hunter2 AWS_SECRET_ACCESS_KEY=abc")],
  ["a directive that is off", service("PrivateNetwork=no")],
  [
    "another service's directive",
    { ...toml(), "/etc/systemd/system/a.service": "[Service]\nPrivateNetwork=1\n#_proxy" },
  ],
  ["another registry's client certificate", hosts("other.example")],
  [
    "Docker's default context, and another registry's helper",
    { ...dockerd(""), [dockerClient]: '{"currentContext": "default", "credHelpers": {"gcr.io": "gcloud"}}' },
  ],
  ["another registry's signatures", policy("other.example")],
  [
    "the proxies of Docker's client",
    { ...dockerd(""), [dockerClient]: '{"proxies":{"default":{"httpsProxy":"http://p.test:3128"}}}' },
  ],
])("%s does not matter", async (_, files) => {
  for (const known of await casesOf(files)) expect(known.unexplained).toEqual([]);
});

test("a directive that was reset and a variable that was unset do not matter", async () => {
  const lines = ["IPAddressDeny=any", "IPAddressDeny=", "Environment=GODEBUG=netdns=cgo", "UnsetEnvironment=GODEBUG"];
  const [known] = await casesOf(service(...lines));
  expect(known.unexplained).toEqual([]);
});

describe("SSL_CERT_FILE and SSL_CERT_DIR", () => {
  const pem = (body) => `-----BEGIN CERTIFICATE-----\n${body}\n-----END CERTIFICATE-----\n`;
  const cas = { "/opt/vendor/ca.pem": pem("QUJD"), "/opt/vendor/certs/a.0": pem("REVG") };
  const log =
    'failed to pull image "quay.io/acme/app:1": failed to do request: Head "https://quay.io/v2/acme/app/manifests/1": tls: failed to verify certificate: x509: certificate signed by unknown authority\n';
  const nodeWith = (folders) => ({
    ...cas,
    "/usr/local/share/ca-certificates/proxy.crt": pem("R0hJ"),
    ...service(
      "Environment=HTTPS_PROXY=http://proxy.corp.test:3128 SSL_CERT_FILE=/opt/vendor/ca.pem",
      `Environment=SSL_CERT_DIR=${folders}`,
    ),
  });

  test("are blamed when together they hide the trust store", async () => {
    for (const known of await casesOf(nodeWith("/opt/vendor/certs"), { log })) {
      expect(known.setup.files.map(({ path }) => path)).toEqual(expect.arrayContaining(Object.keys(cas)));
      const findings = findingsOf(known);
      expect(findings[0]).toMatchObject({ code: "trust-store-hidden", file: dropIn, line: 3 });
      expect(unexplainedBy(known, findings)).toEqual([]);
    }
  });

  test("are not blamed when one names the system's store", async () => {
    for (const known of await casesOf(nodeWith("/opt/vendor/certs:/etc/pki/tls/certs/"), { log }))
      expect(findingsOf(known).map(({ code }) => code)).not.toContain("trust-store-hidden");
  });
});
