import fc from "fast-check";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { filesMatching } from "./wildcard.js";
import { loginEnvironment } from "./shell-profile.js";
import { noProxyMatches } from "./no-proxy.js";
import { proxyFor } from "./go-proxy.js";
import { registrySettings } from "../diagnosis/runtimes/containerd/config.js";
import { unitEnvironment } from "./systemd/unit-environment.js";
import { splitLines } from "./lines.js";
import { dropIn, dropInFolder, file, mutated, P } from "./testing/files.js";

const seeded = { seed: 5, numRuns: 500 };

describe("unitEnvironment", () => {
  test("tells where each value comes from, and what lost", () => {
    const unit = `${dropInFolder}/proxy.conf`;
    const { variables, removed, loaded } = unitEnvironment("containerd.service", [
      dropIn(
        "[Service]\nEnvironment=A=1\nEnvironment=\nEnvironmentFile=/etc/e\nEnvironment=B=1 \\\n C=1\nUnsetEnvironment=C\n",
      ),
      file("/etc/e", "environment-file", "\n\nB=2\n"),
    ]);
    expect([...variables]).toEqual([["B", { value: "2", file: "/etc/e", line: 3 }]]);
    expect(loaded).toEqual(["/etc/e"]);
    expect(removed).toEqual([
      { name: "A", value: "1", file: unit, line: 2, by: { key: "Environment", file: unit, line: 3 } },
      { name: "C", value: "1", file: unit, line: 5, by: { key: "UnsetEnvironment", file: unit, line: 7 } },
    ]);
  });
});

test("loginEnvironment reads exports and runs nothing", () => {
  const profile = `P=${P}\nexport https_proxy="$P" A=b # note\nftp_proxy=unexported\nexport all_proxy=$(id)\nNO_PROXY='a b'; export NO_PROXY\n`;
  expect(loginEnvironment([Buffer.from('PATH=/bin\nexport HTTP_PROXY="x"\n')], [Buffer.from(profile)])).toEqual({
    PATH: "/bin",
    A: "b",
    HTTP_PROXY: "x",
    https_proxy: P,
    NO_PROXY: "a b",
  });
});

describe("Go's rules", () => {
  test.each([
    [".corp.test", "registry.corp.test", true],
    ["*.corp.test", "registry.corp.test", true],
    [" CORP.test ", "corp.test", true],
    [".corp.test", "corp.test", false],
    ["corp.test", "mycorp.test", false],
    ["corp.test:5000", "corp.test", false],
    ["localhost;.corp.test", "a.corp.test", false],
    ["10.0.0.0/8", "10.1.2.3", true],
    ["10.0.0.0/8", "corp.test", false],
    ["10.*", "10.1.2.3", false],
    ["[fd00::1]:443", "fd00:0::1", true],
    ["*", "any.test", true],
  ])("NO_PROXY entry %j against %s", (entry, host, matches) => expect(noProxyMatches(entry, host, 443)).toBe(matches));

  test.each([
    ["p:1", { scheme: "http", host: "p", port: 1 }],
    ["http://u:p%40@p", { user: "u", password: "p@", port: 80 }],
    ["http://CORP\\svc:pass@p:1", { host: "http" }],
  ])("HTTPS_PROXY=%s is the proxy %j", (proxy, url) =>
    expect(proxyFor({ host: "quay.io", port: 443 }, proxy)).toMatchObject(url),
  );

  test.each([
    ["quay.io", "", ""],
    ["quay.io", "1:x", ""],
    ["quay.io", P, "a, quay.io"],
    ["127.0.0.1", P, ""],
  ])("%s is dialled directly with HTTPS_PROXY=%s and NO_PROXY=%s", (host, proxy, noProxy) =>
    expect(proxyFor({ host, port: 443 }, proxy, noProxy)).toBeUndefined(),
  );
});

const config = `version = 2
imports = ["conf.d/*.toml"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = 'a.test/pause:1'
  registry.mirrors."docker.io" = { endpoint = [
    "https://m.test", # first
  ] }
`;

test("registrySettings follows --config and imports", () => {
  const main = "/etc/containerd/my.toml";
  const imported = "/etc/containerd/conf.d/a.toml";
  const hosts = "/etc/containerd/certs.d/quay.io/hosts.toml";
  expect(
    registrySettings([
      dropIn(`[Service]\nEnvironment="ARGS=-c ${main}"\nExecStart=\nExecStart=/bin/containerd $ARGS\n`),
      file(main, "containerd-config", config),
      file(imported, "containerd-config", '[plugins.cri.registry]\nconfig_path = "/c"\n'),
      file(hosts, "hosts-toml", 'server = "https://quay.io"\n[host."http://n.test"]\nskip_verify = true\n'),
    ]),
  ).toEqual({
    configFile: main,
    configPath: { value: "/c", file: imported, line: 2 },
    sandboxImage: { value: "a.test/pause:1", file: main, line: 4 },
    mirrors: [
      { registry: "docker.io", url: "https://m.test", file: main, line: 6, kind: "config" },
      { registry: "quay.io", url: "http://n.test", file: hosts, line: 2, kind: "hosts-toml" },
    ],
  });
});

describe("fuzzing", () => {
  const noise = mutated(`[Service]\nEnvironment=A=b\nexport https_proxy="$A"\nExecStart=x -c y\n`, { most: 30 });

  test("lines cover a file exactly, and no reader throws", () =>
    fc.assert(
      fc.property(fc.oneof(noise, fc.uint8Array().map(Buffer.from)), (bytes) => {
        expect(Buffer.concat(splitLines(bytes).map(({ start, next }) => bytes.subarray(start, next)))).toEqual(bytes);
        const files = [
          dropIn(bytes),
          dropIn("[Service]\nEnvironmentFile=/etc/environment\n", "z.conf"),
          file("/etc/environment", "environment-file", bytes),
          file("/etc/profile", "profile", bytes),
          file("/etc/containerd/config.toml", "containerd-config", bytes),
        ];
        for (const name of unitEnvironment("containerd.service", files).variables.keys()) expect(name).toMatch(/^\w+$/);
        for (const name of Object.keys(loginEnvironment([bytes], [bytes]))) expect(name).toMatch(/^\w+$/);
        expect(registrySettings(files).mirrors).toEqual([]);
      }),
      seeded,
    ));

  test("the TOML layout agrees with a TOML library", () =>
    fc.assert(
      fc.property(mutated(config), (bytes) => {
        let expected;
        try {
          expected = parse(bytes.toString()).plugins["io.containerd.grpc.v1.cri"].sandbox_image;
        } catch {
          fc.pre(false);
        }
        const settings = registrySettings([file("/etc/containerd/config.toml", "containerd-config", bytes)]);
        expect(settings.sandboxImage?.value).toBe(expected);
      }),
      seeded,
    ));

  test("any proxy, exception and pattern gets an answer", () =>
    fc.assert(
      fc.property(mutated("http://u:p@[::1]:1/a"), mutated("10.0.0.0/8,[::1]:1,*.a"), (proxy, list) => {
        expect(() => proxyFor({ host: "10.1.1.1", port: 443 }, `${proxy}`, `${list}`)).not.toThrow();
        expect(filesMatching(`/${list}`, [{ path: "/b" }])).toEqual([]);
      }),
      seeded,
    ));
});
