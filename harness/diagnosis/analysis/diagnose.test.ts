import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import type { PullEvidence } from "../findings.js";
import { registrySettings } from "../runtimes/containerd/config.js";
import type { Setup, SetupFile } from "../setup.js";
import { diagnose } from "./index.js";
import {
  dropIn,
  evidenceOf,
  file,
  folder,
  inEnvironmentFile,
  mend,
  P,
  setupOf,
  step,
  textOf,
  variablesOf,
} from "./testing/cases.js";

const good = `Environment="HTTPS_PROXY=${P}"`;
const old = "http://old.corp.test:8080";
const proxy = { host: "proxy.corp.test", port: 3128, tls: false, basis: "option" } as const;
const raw = (content: string | Buffer, name = "proxy.conf") => file(`${folder}/${name}`, "drop-in", content);
const config = (text: string) => file("/etc/containerd/config.toml", "containerd-config", text);
const likeliest = (setup: Setup, rest?: Partial<PullEvidence>) => diagnose(evidenceOf(setup, rest))[0];

test.each<[string, SetupFile[]]>([
  ["no-proxy-set", []],
  ["login-environment:2", [file("/etc/environment", "login-environment", `PATH=/bin\nhttps_proxy="${P}"\n`)]],
  ["shell-profile:2", [file("/etc/profile.d/p.sh", "profile", `X=${P}\nexport https_proxy=$X\n`)]],
  ["other-unit:2", [file("/etc/systemd/system/docker.service.d/p.conf", "other-unit", `[Service]\n${good}\n`)]],
  ["misnamed-folder:2", [file("/etc/systemd/system/containerd.d/p.conf", "other-unit", `[Service]\n${good}\n`)]],
  ["no-section:2", [raw(`# proxy\n${good}`)]],
  ["no-section:1", [raw("EnvironmentFile=/etc/default/containerd"), inEnvironmentFile(`HTTPS_PROXY=${P}`)[1]!]],
  ["wrong-section:1", [raw(`[service]\n${good}\n`)]],
  ["wrong-section:2", [raw(`[Unit]\n${good}\nAfter=network.target\n`)]],
  ["not-conf", [dropIn(good, "proxy.conf.txt")]],
  ["utf-16", [raw(Buffer.from(`\uFEFF[Service]\r\n${good}\r\n`, "utf16le"))]],
  ["utf-16", inEnvironmentFile(Buffer.from(`\uFEFFHTTPS_PROXY=${P}\n`, "utf16le").swap16())],
  ["environment-file-unused:1", inEnvironmentFile(`HTTPS_PROXY=${P}`).slice(1)],
  [
    "environment-file-missing:2",
    [dropIn("EnvironmentFile=-/etc/defaults/containerd"), inEnvironmentFile(`HTTPS_PROXY=${P}`)[1]!],
  ],
  [
    "environment-file-syntax:2",
    [dropIn('EnvironmentFile="/etc/default/containerd"'), inEnvironmentFile(`HTTPS_PROXY=${P}`)[1]!],
  ],
  ["overridden:3", [dropIn(good), dropIn(`Nice=1\nEnvironment=A=1 HTTPS_PROXY=${old}`, "z.conf")]],
  [
    "shadowed",
    [dropIn("Nice=1"), { ...dropIn(good), path: "/usr/lib/systemd/system/containerd.service.d/proxy.conf" }],
  ],
  ["environment-reset:2", [dropIn(good), dropIn("Environment=\nEnvironment=A=1", "z.conf")]],
  ["environment-file-wins:1", [dropIn(good), ...inEnvironmentFile(`HTTPS_PROXY=${old}`)]],
  ["upper-case-wins:3", [dropIn(`Environment=https_proxy=${P}\nEnvironment=HTTPS_PROXY=${old}`)]],
  ["empty-value:1", [dropIn(good), ...inEnvironmentFile('HTTPS_PROXY=""')]],
  ["empty-value:2", [dropIn('Environment="HTTPS_PROXY="')]],
  ["unset-environment:3", [dropIn(`${good}\nUnsetEnvironment=A HTTPS_PROXY`)]],
  ["loopback-proxy:2", [dropIn("Environment=HTTPS_PROXY=http://localhost:3128")]],
  ["wrong-host:2", [dropIn(`Environment=HTTPS_PROXY=${old}`)]],
  ["wrong-port:2", [dropIn("Environment=HTTPS_PROXY=http://proxy.corp.test")]],
  ["no-proxy-too-broad:3", [dropIn(`${good}\nEnvironment=NO_PROXY=*`)]],
  ["no-proxy-too-broad:3", [dropIn(`${good}\nEnvironment="no_proxy=localhost, .io,quay.io"`)]],
  ["no-section:1 curly-quotes:1", [raw(`Environment=“HTTPS_PROXY=${P}”`)]],
  [
    "not-conf no-section:2 wrong-scheme:2",
    [raw("# Our proxy\nEnvironment=HTTPS_PROXY=https://proxy.corp.test:3128", "p")],
  ],
  ["http-proxy-only:2 no-proxy-too-broad:3", [dropIn(`Environment=HTTP_PROXY=${P}\nEnvironment=NO_PROXY=*`)]],
  ["curly-quotes:3", [dropIn(good, "a.conf.bak"), dropIn(`\nEnvironment=“HTTPS_PROXY=${P}”`)]],
])("finds and mends %s", (causes, files) => {
  expect(mend(setupOf(files, { proxy })).causes.join(" ")).toBe(causes);
});

test.each([
  ["no-proxy-not-listed", "localhost,127.0.0.0/8", "localhost,127.0.0.0/8,registry.corp.test"],
  ["no-proxy-cidr", "10.0.0.0/8", "10.0.0.0/8,registry.corp.test"],
  ["no-proxy-separator", "localhost;.corp.test", "localhost,.corp.test"],
  ["no-proxy-separator", "localhost .corp.test", "localhost,.corp.test"],
  ["no-proxy-leading-dot", ".registry.corp.test", ".registry.corp.test,registry.corp.test"],
  ["no-proxy-url", "a,https://registry.corp.test/", "a,registry.corp.test"],
  ["no-proxy-port", "registry.corp.test:5000", "registry.corp.test:5000,registry.corp.test"],
  ["no-proxy-wildcard", "*corp.test,b", "registry.corp.test,b"],
  ["no-proxy-wildcard", "registry.*", "registry.corp.test"],
])("%s: %s", (code, list, mended) => {
  const files = [dropIn(`${good}\nEnvironment="NO_PROXY=${list}"`)];
  const { causes, setup } = mend(
    setupOf(files, { internal: ["registry.corp.test"] }, { image: "registry.corp.test/a:1" }),
  );
  expect(causes).toEqual([`${code}:3`]);
  expect(variablesOf(setup).NO_PROXY).toBe(mended);
});

test.each<[string, string, Partial<Setup>, SetupFile[]]>([
  ["ctr-ignores-daemon-proxy", "1.7.24", {}, [dropIn(good)]],
  ["ctr-ignores-daemon-proxy", "2.1.9", { clientArgs: ["--local"] }, [dropIn(good)]],
  ["ctr-uses-daemon", "2.1.9", { clientEnv: { HTTPS_PROXY: P } }, []],
  ["sudo-drops-proxy", "1.6.20", { clientEnv: { HTTPS_PROXY: P }, clientShell: "sudo" }, []],
  ["wrong-scheme", "1.6.20", { clientEnv: { HTTPS_PROXY: P.replace("http", "https") } }, []],
])("%s, for ctr %s", (code, containerd, rest, files) => {
  expect(mend(setupOf(files, { proxy }, { client: "ctr", ...rest }), { containerd }).causes).toEqual([code]);
});

test("a daemon that was not restarted is told to, and so is one whose files are mended", () => {
  const stale = (line: string) => mend(setupOf([dropIn(line)], {}, { staleEnvironment: {} }));
  expect(stale(good).causes).toEqual(["not-reloaded:2"]);
  expect(stale(`environment=HTTPS_PROXY=${P}`).causes).toEqual(["wrong-key:2"]);
  expect(stale(`environment=HTTPS_PROXY=${P}`).words.at(-1)).toContain("daemon-reload");
});

test("a setting that nothing renders is blamed where it stands", () => {
  const outsideSettings = [{ name: "HTTPS_PROXY", value: P, file: "bySystemd.yaml", line: 7 } as const];
  expect(likeliest(setupOf([], { proxy }), { outsideSettings })).toMatchObject({
    code: "not-rendered",
    file: "bySystemd.yaml",
    line: 7,
  });
});

describe("a long list", () => {
  const expanded = (count: number) =>
    Array.from({ length: count }, (_, n) => `10.${n >> 16}.${(n >> 8) & 255}.${n & 255}`).join(",");
  const line = (count: number) => dropIn(`Environment="HTTPS_PROXY=${P}" "NO_PROXY=localhost,${expanded(count)},.svc"`);

  test("past systemd's limit is restated in a later drop-in", () => {
    const broken = { ...line(2 ** 17), renderedBy: "The charm" };
    const { causes, setup, words } = mend(setupOf([broken]));
    expect(causes).toEqual(["line-too-long:2"]);
    expect(setup.files[0]).toBe(broken);
    expect(variablesOf(setup)).toEqual({ HTTPS_PROXY: P, NO_PROXY: "localhost,.svc,10.0.0.0/15" });
    expect(words.at(-1)).toContain("The charm renders");
  });

  test("past the kernel's limit is overridden", () => {
    const found = likeliest(setupOf([line(2 ** 16)]), { restart: step("argument-list-too-long"), pull: undefined });
    expect(found).toMatchObject({ code: "variable-too-long", line: 2 });
    expect(variablesOf(found!.remedy!.setup).NO_PROXY).toBe("localhost,.svc,10.0.0.0/16");
  });
});

describe("a mirror", () => {
  const hosts = (name: string) =>
    file(`/etc/containerd/certs.d/${name}/hosts.toml`, "hosts-toml", '[host."https://mirror.corp.test"]\n');
  const v2 = (path: string) => `[plugins."io.containerd.grpc.v1.cri".registry]\n  config_path = "${path}"\n`;
  const root = "/etc/containerd/certs.d";

  test.each([
    ["no-config-path", "1.7.24", undefined],
    ["no-config-path", "1.7.24", `version = 2\n${v2("")}`],
    ["no-config-path", "2.1.9", "version = 3"],
    ["config-table", "2.1.9", `version = 3\n${v2(root)}`],
    ["config-table", "1.6.20", v2(root)],
    ["wrong-config-path", "1.6.20", `version = 2\n${v2("/etc/docker/certs.d")}`],
    ["config-path-list", "2.1.9", `version = 2\n${v2(`${root}:/etc/docker/certs.d`)}`],
  ])("%s on %s: %j", (code, containerd, text) => {
    const found = likeliest(setupOf([hosts("quay.io"), ...(text ? [config(text)] : [])]), { containerd });
    expect(found?.code).toBe(code);
    expect(registrySettings(found!.remedy!.setup.files).configPath?.value).toBe(root);
  });

  const cri = '"io.containerd.grpc.v1.cri"';
  test.each([
    `[plugins.${cri}]\n  registry.config_path = ""`,
    `[plugins.${cri}]\n  registry.headers.a = ["b"]`,
    `[plugins.${cri}]\n  registry = { config_path = '' } # none`,
    `[plugins.${cri}]\n  registry = {}`,
    `[plugins]\n${cri} = { sandbox_image = "é" }`,
    `[plugins]\n${cri} = { registry.headers.a = ["b"] }`,
    `plugins.${cri}.registry.headers.a = ["b"]\n[grpc]`,
    `[ plugins . 'io.containerd.grpc.v1.cri' . "registry" ]\r\n'config_path' = """\r\n"""\r\n`,
  ])("config_path is set in valid TOML, and nothing else changes: %j", (written) => {
    const text = `version = 2\n${written}`;
    const found = likeliest(setupOf([hosts("quay.io"), config(text)]));
    const expected = parse(text);
    (expected.plugins["io.containerd.grpc.v1.cri"].registry ??= {}).config_path = root;
    expect(found?.code).toBe("no-config-path");
    expect(parse(found!.remedy!.setup.files[1].content.toString())).toEqual(expected);
  });

  test("goes into config.toml on 1.4", () => {
    const { files } = likeliest(setupOf([hosts("quay.io")]), { containerd: "1.4.13~ds1" })!.remedy!.setup;
    expect(registrySettings(files).mirrors).toContainEqual(
      expect.objectContaining({ kind: "config", registry: "quay.io" }),
    );
  });

  test("is moved to the registry's folder, unless it is another registry's", () => {
    const found = (name: string) => likeliest(setupOf([hosts(name), config(`version = 2\n${v2(root)}`)]));
    expect(found("quay.io:443")?.remedy?.setup.files[0]?.path).toBe(`${root}/quay.io/hosts.toml`);
    expect(found("ghcr.io")?.code).toBe("no-proxy-set");
  });

  test("takes a flag for ctr", () => {
    expect(likeliest(setupOf([hosts("quay.io")], {}, { client: "ctr" }))?.remedy?.setup.clientArgs).toEqual([
      "--hosts-dir",
      root,
    ]);
  });
});

test.each([
  ["config-syntax", "version = 2\nroot = “/var”\n", 'version = 2\nroot = "/var"\n'],
  ["config-syntax", "version = 2\nroot = /var\n", 'version = 2\nroot = "/var"\n'],
  ["config-syntax", "version = 2\nversion = 2\n", "version = 2\n# version = 2\n"],
  ["config-value", '[plugins.cri]\nmax_concurrent_downloads = "3"\n', "[plugins.cri]\nmax_concurrent_downloads = 3\n"],
  [
    "config-value",
    '[plugins.cri.registry.mirrors.a]\nendpoint = "b"\n',
    '[plugins.cri.registry.mirrors.a]\nendpoint = ["b"]\n',
  ],
  [
    "config-value",
    "oom_score = 0\nplugins.cri = { sandbox_image = 1, a = 2 }\n",
    "oom_score = 0\nplugins.cri = { a = 2 }\n",
  ],
  ["config-version", "\nversion = 3\n", "\nversion = 2\n"],
])("%s: %j", (code, text, mended) => {
  const found = likeliest(setupOf([config(text)]), { restart: step("config-invalid"), pull: undefined });
  expect(found).toMatchObject({ code, line: 2 });
  expect(textOf(found!.remedy!.setup)).toBe(mended);
});

test.each([
  ["2.2.7", 3],
  ["2.3.0", 4],
])("containerd %s reads a config of version %d at most", (containerd, newest) => {
  const evidence = { containerd, restart: step("config-invalid"), pull: undefined };
  expect(textOf(likeliest(setupOf([config("version = 5\n")]), evidence)!.remedy!.setup)).toBe(`version = ${newest}\n`);
});

test.each<[string, Partial<Setup>]>([
  ["shell-only", { clientEnv: { HTTPS_PROXY: P } }],
  ["ctr-no-proxy", { client: "ctr" }],
])("with no files: %s", (code, rest) => {
  expect(mend(setupOf([], { proxy }, rest)).causes).toEqual([code]);
});

test("the sandbox image is pointed at the internal registry", () => {
  const rest = { client: "sandbox", image: "k8s.gcr.io/pause:3.1" } as const;
  const found = likeliest(setupOf([], { internal: ["registry.corp.test"] }, rest));
  expect(registrySettings(found!.remedy!.setup.files).sandboxImage?.value).toBe("registry.corp.test/pause:3.1");
});

test("faults on the network's side are mended there", () => {
  const files = [dropIn(good)];
  const refused = step(
    "proxy-denied",
    { host: "quay.io", answer: "200", blocked: false },
    { host: "cdn.quay.io", answer: "403" },
  );
  const cdn = diagnose(evidenceOf(setupOf(files, { allow: ["quay.io"], cdnHost: "cdn.quay.io" }), { pull: refused }));
  expect(cdn).toMatchObject([
    { code: "cdn-not-allowed", remedy: { setup: { network: { allow: ["quay.io", "cdn.quay.io"] } } } },
  ]);
  expect(mend(setupOf(files, { unresolved: [proxy.host] })).causes).toEqual(["proxy-name-unresolved:2"]);

  const pull = step("untrusted-certificate", { host: "quay.io", answer: "200", blocked: false });
  const ca = file("/etc/containerd/ca.crt", "certificate", "");
  const codes = (setup: Setup) => diagnose(evidenceOf(setup, { pull })).map(({ code }) => code);
  expect(codes(setupOf(files, { intercept: true }))).toEqual(["ca-missing"]);
  expect(codes(setupOf([...files, ca], { intercept: true }))).toEqual(["ca-for-one-host"]);
  const late = setupOf(
    [...files, { ...ca, changedSinceStart: true }],
    { intercept: true },
    { staleEnvironment: { HTTPS_PROXY: P } },
  );
  expect(codes(late)).toEqual(["ca-not-reloaded"]);
});

test("a failure that the files do not explain gets no cause, however odd they look", () => {
  const files = [
    dropIn(`Environment=“HTTPS_PROXY=${old}”\n${good} # fine\nEnvironment=NO_PROXY=a;b`),
    dropIn(good, "x.bak"),
  ];
  const pull = step("not-found", { host: "quay.io", answer: "200", blocked: false });
  expect(diagnose(evidenceOf(setupOf(files), { pull }))).toEqual([]);
});
