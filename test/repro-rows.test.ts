import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseColumns } from "../harness/lab/columns.js";
import { prepareCase } from "../harness/diagnosis/case.js";
import { reproduceOn } from "../harness/repro/reproduce.js";
import { project } from "./testing/cli.js";
import { sharedRig } from "./testing/lab.js";

const { rig } = sharedRig();

const P = "http://proxy.corp.test:3128";
const dropIn = "/etc/systemd/system/containerd.service.d/proxy.conf";
const defaults = "/etc/default/containerd";
const config = "/etc/containerd/config.toml";
const hostsToml = "/etc/containerd/certs.d/quay.io/hosts.toml";

const unit = (...lines) => ({ [dropIn]: `[Service]\n${lines.join("\n")}\n` });
const environmentFile = (text) => ({ ...unit(`EnvironmentFile=${defaults}`), [defaults]: text });
const noProxy = (list) => unit(`Environment="HTTPS_PROXY=${P}"`, `Environment="NO_PROXY=${list}"`);
const internal = (host = "registry.corp.test") => ({ image: `${host}/acme/app:1`, internal: [host] });
const mirror = (setting) => ({
  [config]: `version = 2\n[plugins."io.containerd.grpc.v1.cri".registry]\n${setting}\n`,
  [hostsToml]: '[host."https://mirror.corp.test"]\n  capabilities = ["pull", "resolve"]\n',
});
const mirrorFlags = { internal: ["mirror.corp.test"] };
const direct = ["connection-refused", "direct"];
const unreachable = ["proxy-unreachable", "none"];
const denied = ["proxy-denied", "proxy"];

const addresses = Array.from({ length: 65_536 }, (_, host) => `10.0.${host >> 8}.${host & 255}`).join();
const bundle =
  "series: bionic\napplications:\n  containerd:\n    charm: cs:~containers/containerd\n  calico:\n    charm: cs:~containers/calico\n";
const juju = (list) => ({
  "bundle.yaml": bundle,
  "model-config.txt": `Attribute         From   Value\njuju-http-proxy   model  ${P}/\njuju-https-proxy  model  ${P}/\njuju-no-proxy     model  ${list}\n`,
});
const calico = { image: "rocks.canonical.com:443/cdk/calico/node:v3.6.1", client: "ctr" };
const pause = { image: "k8s.gcr.io/pause:3.1" };

/** Paths that start with a slash make a node's root. Others are loose files. */
async function repro(context, files, { containerd = "1.7", log, ...flags } = {}) {
  const folder = project(context, { ...files, ...(log && { log }) });
  const loose = Object.keys(files).filter((name) => !name.startsWith("/"));
  const paths = loose.length > 0 ? loose.map((name) => join(folder, name)) : [join(folder)];
  const fromLog = log ? { log: join(folder, "log") } : { image: "quay.io/acme/app:1", egress: "reject" };
  const known = await prepareCase(paths, { ...fromLog, ...flags });
  return reproduceOn(rig, parseColumns(containerd)[0], known);
}

// Each row: a name, the codes, the files, the flags, the failure and its route, and the file and line of each cause.
const broken = [
  ["incident 1, a bundle", ["ctr-ignores-daemon-proxy"], juju(".customerdomain"), calico, direct, [[]]],
  [
    "incident 1, node files",
    ["ctr-ignores-daemon-proxy"],
    unit(`Environment="HTTP_PROXY=${P}/" "HTTPS_PROXY=${P}/"`),
    calico,
    direct,
    [[]],
  ],
  [
    "incident 2a, a bundle",
    ["not-rendered"],
    { ...juju("localhost"), "bundle.yaml": bundle.replace(/ {2}containerd:\n.*\n/, "") },
    pause,
    direct,
    [[expect.stringMatching(/model-config.txt$/), 3]],
  ],
  [
    "incident 2b, node files",
    ["sandbox-image"],
    { [config]: 'version = 2\n[plugins."io.containerd.grpc.v1.cri"]\nsandbox_image = "k8s.gcr.io/pause:3.1"\n' },
    { ...pause, internal: ["registry.corp.test"] },
    direct,
    [[config, 3]],
  ],
  [
    "incident 2c, a bundle",
    ["line-too-long"],
    juju("10.0.0.0/8,192.168.0.0/16,172.16.0.0/12"),
    pause,
    direct,
    [[dropIn, 2]],
  ],
  [
    "incident 2d, a bundle",
    ["variable-too-long"],
    juju("10.0.0.0/16"),
    pause,
    ["argument-list-too-long", "none"],
    [[dropIn, 2]],
  ],
  [
    "incident 2c, node files",
    ["line-too-long"],
    unit(`Environment="HTTPS_PROXY=${P}" "NO_PROXY=${addresses},${addresses}"`),
    pause,
    direct,
    [[dropIn, 2]],
  ],
  [
    "incident 2d, node files",
    ["variable-too-long"],
    noProxy(addresses),
    pause,
    ["argument-list-too-long", "none"],
    [[dropIn, 3]],
  ],
  [
    "/etc/environment only",
    ["login-environment"],
    { "/etc/environment": `LANG=C\nHTTPS_PROXY=${P}\n` },
    {},
    direct,
    [["/etc/environment", 2]],
  ],
  [
    "one pair of quotes",
    ["one-pair-of-quotes"],
    unit(`Environment="HTTP_PROXY=${P} HTTPS_PROXY=${P} NO_PROXY=localhost"`),
    {},
    direct,
    [[dropIn, 2]],
  ],
  [
    "one pair of quotes, 1.4",
    ["one-pair-of-quotes"],
    unit(`Environment="HTTP_PROXY=${P} HTTPS_PROXY=${P} NO_PROXY=localhost"`),
    { containerd: "1.4" },
    unreachable,
    [[dropIn, 2]],
  ],
  ["curly quotes", ["curly-quotes"], unit("# proxy", `Environment=“HTTPS_PROXY=${P}”`), {}, direct, [[dropIn, 3]]],
  ["no section", ["no-section"], { [dropIn]: `Environment=HTTPS_PROXY=${P}\n` }, {}, direct, [[dropIn, 1]]],
  ["export", ["shell-syntax"], environmentFile(`export HTTPS_PROXY=${P}\n`), {}, direct, [[defaults, 1]]],
  ["HTTP_PROXY only", ["http-proxy-only"], unit(`Environment=HTTP_PROXY=${P}`), {}, direct, [[dropIn, 2]]],
  ["ALL_PROXY only", ["all-proxy-only"], unit(`Environment=ALL_PROXY=${P}`), {}, direct, [[dropIn, 2]]],
  [
    "https scheme",
    ["wrong-scheme"],
    unit("Environment=HTTPS_PROXY=https://proxy.corp.test:3128"),
    {},
    ["proxy-not-tls", "proxy"],
    [[dropIn, 2]],
  ],
  [
    "loopback",
    ["loopback-proxy"],
    unit("Environment=HTTPS_PROXY=http://127.0.0.1:3128"),
    { proxy: P },
    unreachable,
    [[dropIn, 2]],
  ],
  [
    "no login",
    ["no-login"],
    unit(`Environment=HTTPS_PROXY=${P}`),
    { proxy: "http://svc:hunter22@proxy.corp.test:3128" },
    ["proxy-auth-required", "proxy"],
    [[dropIn, 2]],
  ],
  [
    "a specifier",
    ["percent-specifier"],
    unit("Environment=HTTPS_PROXY=http://svc:p%40ss@proxy.corp.test:3128"),
    {},
    direct,
    [[dropIn, 2]],
  ],
  [
    "a backslash",
    ["login-backslash"],
    environmentFile("HTTPS_PROXY='http://CORP\\svc:pass@proxy.corp.test:3128'\n"),
    {},
    unreachable,
    [[defaults, 1]],
  ],
  [
    "a CIDR for a name",
    ["no-proxy-cidr"],
    { ...noProxy("10.20.0.0/16"), "/etc/hosts": "127.0.0.1 localhost\n10.20.1.5 registry.corp.test\n" },
    internal(),
    denied,
    [[dropIn, 3]],
  ],
  ["semicolons", ["no-proxy-separator"], noProxy("localhost;.corp.test"), internal(), denied, [[dropIn, 3]]],
  ["a leading dot", ["no-proxy-leading-dot"], noProxy(".corp.test"), internal("corp.test"), denied, [[dropIn, 3]]],
  [
    "no config_path",
    ["no-config-path"],
    mirror(""),
    mirrorFlags,
    direct,
    [[expect.stringMatching(/(config|hosts)\.toml/)]],
  ],
  [
    "config_path on 1.4",
    ["hosts-toml-unsupported"],
    mirror('config_path = "/etc/containerd/certs.d"'),
    { ...mirrorFlags, containerd: "1.4" },
    direct,
    [[]],
  ],
  [
    "two folders",
    ["config-path-list"],
    mirror('config_path = "/etc/containerd/certs.d:/etc/docker/certs.d"'),
    { ...mirrorFlags, containerd: "2.1" },
    direct,
    [[config, 3]],
  ],
  [
    "no --hosts-dir",
    ["ctr-no-hosts-dir"],
    mirror('config_path = "/etc/containerd/certs.d"'),
    { ...mirrorFlags, client: "ctr" },
    direct,
    [[]],
  ],
  [
    "k3s, with its prefix",
    ["http-proxy-only"],
    { "k3s.service.env": `K3S_TOKEN=x\nCONTAINERD_HTTP_PROXY=${P}\n` },
    {},
    direct,
    [[expect.stringMatching(/k3s.service.env$/), 2]],
  ],
  [
    "CRI disabled",
    ["cri-disabled"],
    { ...unit(`Environment=HTTPS_PROXY=${P}`), [config]: '# defaults\ndisabled_plugins = ["aufs", "cri"]\n' },
    {},
    ["cri-unavailable", "none"],
    [[config, 2]],
  ],
  [
    "CRI disabled by its old name",
    ["cri-disabled"],
    { ...unit(`Environment=HTTPS_PROXY=${P}`), [config]: 'version = 2\ndisabled_plugins = [\n  "cri",\n]\n' },
    {},
    ["config-invalid", "none"],
    [[config, 3]],
  ],
  [
    "a word for a number",
    ["config-value"],
    {
      ...unit(`Environment=HTTPS_PROXY=${P}`),
      [config]: 'version = 2\n[plugins."io.containerd.grpc.v1.cri"]\nmax_concurrent_downloads = "three"\n',
    },
    {},
    ["config-invalid", "none"],
    [[config, 3]],
  ],
  [
    "interception",
    ["ca-missing"],
    unit(`Environment=HTTPS_PROXY=${P}`),
    { intercept: true },
    ["untrusted-certificate", "proxy"],
    [[]],
  ],
  [
    "an allow-list",
    ["cdn-not-allowed"],
    unit(`Environment=HTTPS_PROXY=${P}`),
    { allow: ["quay.io"], cdnHost: "cdn.quay.io" },
    denied,
    [[]],
  ],
  [
    "two faults, and a proxy by address",
    ["no-section", "wrong-scheme"],
    { [dropIn]: "Environment=HTTPS_PROXY=https://10.1.2.3:8080\n" },
    {},
    direct,
    [
      [dropIn, 1],
      [dropIn, 1],
    ],
  ],
];

const healthy = [
  ["CRLF", { [dropIn]: `[Service]\r\nEnvironment=HTTPS_PROXY=${P}\r\n` }, {}, "proxy"],
  ["HTTP_PROXY only, 1.4", unit(`Environment=HTTP_PROXY=${P}`), { containerd: "1.4" }, "proxy"],
  ["lower case", unit(`Environment=https_proxy=${P}`), {}, "proxy"],
  ["no scheme", unit("Environment=HTTPS_PROXY=proxy.corp.test:3128"), {}, "proxy"],
  ["a doubled percent sign", unit("Environment=HTTPS_PROXY=http://svc:p%%40ss@proxy.corp.test:3128"), {}, "proxy"],
  ...[".corp.test", "corp.test", "*.corp.test"].map((list) => [
    `NO_PROXY=${list}`,
    noProxy(list),
    internal(),
    "direct",
  ]),
  ["a registry by address", noProxy("10.20.0.0/16"), internal("10.20.1.5:5000"), "direct"],
  ["config_path", mirror('config_path = "/etc/containerd/certs.d"'), mirrorFlags, "direct"],
  ["two folders, 1.7", mirror('config_path = "/etc/containerd/certs.d:/etc/docker/certs.d"'), mirrorFlags, "direct"],
  [
    "incident 2e",
    {
      ...juju("10.0.0.0/8"),
      "bundle.yaml": bundle.replace("  calico:", "    options:\n      no_proxy: dogs\n  calico:"),
    },
    pause,
    "proxy",
  ],
  ["incident 1 on 2.1", juju(".customerdomain"), { ...calico, containerd: "2.1" }, "proxy"],
];

describe.concurrent("repro", () => {
  test.for(broken)(
    "%s: reproduced, named and mended",
    async ([, codes, files, flags, [failure, route], places], context) => {
      const onVersion = await repro(context, files, flags);
      // Only the proxy's owner can change its allow-list, so the lab cannot prove that fix.
      const fix = { proved: !flags.allow, observed: { pull: { ok: true } } };
      expect(onVersion).toMatchObject({ reproduced: true, failure, route, fix });
      expect(onVersion.causes).toMatchObject(
        places.map(([file, line], at) => ({ code: codes[at], ...(file && { file }), ...(line && { line }) })),
      );
    },
  );

  test.for(healthy)("%s: works, and gets no cause", async ([, files, flags, route], context) => {
    expect(await repro(context, files, flags)).toMatchObject({ reproduced: false, failure: null, route, causes: [] });
  });

  const logged = (error) =>
    `E1225 10:00:00.000000 1 remote_image.go:180] "PullImage from image service failed" err="failed to pull and unpack image \\"quay.io/acme/app:1\\": failed to resolve reference \\"quay.io/acme/app:1\\": failed to do request: Head \\"https://quay.io/v2/acme/app/manifests/1\\": ${error}"\n`;

  test("a log gives the image and suggests interception", async (context) => {
    const log = logged("x509: certificate signed by unknown authority");
    const onVersion = await repro(context, unit(`Environment=HTTPS_PROXY=${P}`), { log });
    expect(onVersion).toMatchObject({
      reproduced: true,
      matchesLog: true,
      failure: "untrusted-certificate",
      fix: { proved: true },
    });
  });

  test("a different failure is not a reproduction", async (context) => {
    const log = logged("dial tcp 10.9.8.7:443: i/o timeout");
    const onVersion = await repro(context, unit("Environment=HTTPS_PROXY=https://proxy.corp.test:3128"), { log });
    expect(onVersion).toMatchObject({ reproduced: false, matchesLog: false, failure: "proxy-not-tls" });
  });
});
