import fc from "fast-check";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { UsageError } from "../../support/errors.js";
import { unitEnvironment } from "../../formats/systemd/unit-environment.js";
import { splitLines } from "../../formats/lines.js";
import { dropIn, dropInFolder, file, mutated, oddities, P } from "../../formats/testing/files.js";
import { assumedRuntime } from "../runtimes/index.js";
import { sanitize } from "./index.js";
import { leftOutOfLab } from "./left-out.js";
import { isProxyName } from "./proxy-names.js";
import { hostileFiles } from "./testing/hostile.js";

const kept = (given) => sanitize([given]).files[0].content;
const config = (text) => file("/etc/containerd/config.toml", "containerd-config", text);
const environmentFile = (text) => file("/etc/default/containerd", "environment-file", text);
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test("a file at a path that is not allowed counts as refused, and a script does not", () => {
  const given = [file("/etc/ld.so.preload", "environment-file", ""), file("/etc/profile.d/a.sh", "profile", "")];
  expect(sanitize(given)).toMatchObject({ files: [], refusedFiles: ["/etc/ld.so.preload"] });
  const oddlyNamed = file("/etc/default/a\x1b", "environment-file", "");
  expect(sanitize([oddlyNamed]).refusedFiles).toEqual([oddlyNamed.path]);
});

describe("planted commands", () => {
  const given = hostileFiles(P);
  const { files } = sanitize(given);
  const { leftOut } = leftOutOfLab({
    runtime: assumedRuntime.service,
    files: given,
    image: "a.test/app:1",
    clientShell: "root",
  });

  test("reach neither a file nor the report", () => {
    for (const { content } of files) expect(content.toString()).not.toMatch(/planted|touch|\/proc|=-\/etc\/default/);
    expect(leftOut.join("\n")).not.toMatch(/\/planted|touch/);
    expect(leftOut).toContain("/etc/default/containerd:7: LD_PRELOAD");
    expect(leftOut).toContain("/etc/systemd/system/containerd.service:4: ExecStartPre");
    expect(leftOut).toContain("/etc/containerd/certs.d/a.test/hosts.toml:3: client");
  });

  test("leave the settings beside them", () => {
    const names = [...unitEnvironment("containerd.service", files).variables.keys()];
    expect(names).toEqual(["HTTPS_PROXY", "NO_PROXY", "no_proxy", "FTP_PROXY"]);
    expect(parse(files.find(({ path }) => path.endsWith("custom.toml")).content.toString())).toEqual({
      version: 2,
      imports: ["/etc/containerd/conf.d/*.toml"],
      plugins: {
        "io.containerd.grpc.v1.cri": { registry: { mirrors: { "a.test": { endpoint: ["https://m.test"] } } } },
      },
    });
  });

  test("are blanked in UTF-16 too", () => {
    expect(kept(dropIn(utf16("[Service]\r\nExecStart=/x\r\n")))).toEqual(utf16("[Service]\r\n\r\n"));
  });
});

test.each([
  dropIn(`[Service]\nEnvironment=“HTTPS_PROXY=${P}”\n`),
  dropIn(`Environment="HTTP_PROXY=${P} HTTPS_PROXY=${P}"`, "proxy.txt"),
  dropIn(`\ufeff[service]\r\nenvironment=HTTPS_PROXY=${P}\r\nEnviroment=HTTS_PROXY=x\r\n`),
  dropIn(`[Service\nHTTPS_PROXY=${P}\nexport HTTPS_PROXY=${P}\nEnvironment HTTPS_PROXY=${P}\n`),
  dropIn(`[Service]\nEnvironment=HTTPS_PROXY = ${P}\nEnvironment=NO_PROXY=a, b \\\n c\nEnvironment=\n`),
  dropIn(`[Service]\n\u00a0Environment="HTTPS_PROXY=http://CORP\\svc:p%40@p\nUnsetEnvironment=https_proxy\n`),
  dropIn(`[Service]\nEnvironmentFile=-/etc/sysconfig/*\nEnvironmentFile="/etc/default/containerd"\n`),
  dropIn(utf16(`[Service]\r\nEnvironment=HTTPS_PROXY=${P}\r\n`)),
  environmentFile(`export HTTPS_PROXY=${P}\nno_proxy="a,\\\nb"\nHTTP_PROXY: ${P}\nhttp_proxy="open\nALL_PROXY=x\n`),
  config(`version = 2\n[plugins."io.containerd.grpc.v1.cri".registry]\n  config_path = “/etc/containerd/certs.d”\n`),
  config(
    `[plugins.cri.registry.configs."a.test:5000".auth]\nauth = "dTpw=="\n[plugins.cri.registry.headers]\nX-A = ["b"]`,
  ),
  config(`version = 3\n[plugins.'io.containerd.cri.v1.images'.pinned_images\nsandbox = 'a.test/pause'\n`),
  file("/etc/hosts", "etc-hosts", "10.0.0.1\tproxy.corp.test proxy\n::1 localhost\n"),
])("an oddity that may be the bug is kept byte for byte (%#)", (given) => {
  expect(sanitize([given])).toEqual({ files: [given], notes: [], refusedFiles: [] });
});

test("a line of 235 MB is kept without a copy", () => {
  const content = Buffer.alloc(235 * 2 ** 20, "10.0.0.1,");
  content.write('[Service]\nEnvironment="NO_PROXY=');
  const given = { ...dropIn(""), content };
  expect(kept(given) === content).toBe(true);
  expect(unitEnvironment("containerd.service", [given]).variables.size).toBe(0);
});

test.each([
  ["a reset does not appear", "Environment=PATH=/x\n", "\n"],
  ["a line that stops systemd still does", "[Service] x\n", "[\n"],
  ["an empty ExecStart= goes", "ExecStart=\n", "\n"],
])("%s", (_, line, left) => expect(kept(dropIn(`[Service]\n${line}`)).toString()).toBe(`[Service]\n${left}`));

test("a config that does not parse still does not", () => {
  expect(kept(config("version = 2\n[grpc]\n[grpc]\n")).toString()).toBe("version = 2\n\n?\n");
});

test("a certificate loses its key", () => {
  const block = (kind) => `-----BEGIN ${kind}-----\nQUJD\n-----END ${kind}-----\n`;
  const given = file(
    "/usr/local/share/ca-certificates/a.crt",
    "certificate",
    block("CERTIFICATE") + block("PRIVATE KEY"),
  );
  expect(kept(given).toString()).toBe(`${block("CERTIFICATE")}\n\n\n`);
});

describe("destinations", () => {
  const roles = ["unit", "drop-in", "environment-file", "login-environment", "profile", "other-unit"];
  roles.push("manager-config", "containerd-config", "hosts-toml", "certificate", "etc-hosts");

  test.each([
    ...["/etc/ld.so.preload", "/etc/ld.so.conf.d/proxy.conf", "/usr/local/lib/pullrig/agent", "/usr/bin/containerd"],
    ...["/etc/systemd/system-generators/proxy", "/etc/profile.d/proxy.sh", "/etc/sudoers.d/proxy", "/etc/pam.d/sudo"],
    ...["/proc/sys/kernel/core_pattern", "/sys/a.env", "/dev/null", "/etc/default/locale", "/root/.bashrc"],
    ...["/etc/systemd/system/pullrig-ready.service", "/etc/systemd/system/multi-user.target.wants/docker.service"],
    ...["/etc/containerd/../ld.so.preload", "/etc/containerd/a\nb", "etc/containerd/a", "/opt/containerd/bin/unpigz"],
  ])("nothing is written at %j", (path) => {
    for (const role of roles) expect(sanitize([file(path, role, "HTTP_PROXY=x\n")]).files).toEqual([]);
  });

  test("a file that containerd needs from elsewhere is moved", () => {
    const { files } = sanitize([
      dropIn("[Service]\nEnvironmentFile=/etc/profile.d/a.sh\nExecStart=containerd --config=/usr/bin/ctr\n"),
      file("/etc/profile.d/a.sh", "environment-file", "HTTP_PROXY=x\n"),
      file("/usr/bin/ctr", "containerd-config", "version = 2\n"),
    ]);
    expect(files.map(({ path }) => path).filter((path) => !path.startsWith(dropInFolder))).toEqual([
      "/var/lib/pullrig-moved/usr/bin/ctr",
      "/var/lib/pullrig-moved/etc/profile.d/a.sh",
    ]);
    expect(unitEnvironment("containerd.service", files).variables.get("HTTP_PROXY").value).toBe("x");
  });

  test.each(["proxy-société.conf", "代理.conf", "it's 100%.conf"])("a drop-in may be named %s", (name) => {
    const given = dropIn("[Service]\n", name);
    expect(sanitize([given])).toEqual({ files: [given], notes: [], refusedFiles: [] });
  });

  test("what a config names elsewhere is moved, and the config points there", () => {
    const moved = "/var/lib/pullrig-moved/data";
    const { files } = sanitize([
      config(`imports = ['/data/*.toml']\n`),
      file(
        "/data/a.toml",
        "containerd-config",
        'plugins.cri.registry.config_path = "/etc/containerd/certs.d:/data/é/"\n',
      ),
      file("/data/é/a.test/hosts.toml", "hosts-toml", 'ca = "../../ca.pem"\n'),
      file("/data/ca.pem", "certificate", ""),
    ]);
    expect(Object.fromEntries(files.map(({ path, content }) => [path, content.toString()]))).toEqual({
      "/etc/containerd/config.toml": `imports = ["${moved}/*.toml"]\n`,
      [`${moved}/a.toml`]: `plugins.cri.registry.config_path = "/etc/containerd/certs.d:${moved}/é"\n`,
      [`${moved}/é/a.test/hosts.toml`]: `ca = "${moved}/ca.pem"\n`,
      [`${moved}/ca.pem`]: "",
    });
  });

  test.each(["/data/*", "/etc/containerd/??.tom?"])("EnvironmentFile=%s reaches no config", (pattern) => {
    const headers = '[plugins.cri.registry.headers]\nLD_PRELOAD = "/x"\n';
    const { files } = sanitize([
      dropIn(`[Service]\nEnvironmentFile=${pattern}\n`),
      file("/data/a.env", "environment-file", ""),
      config('imports = ["/data/a.toml", "é.toml"]\n'),
      file("/data/a.toml", "containerd-config", headers),
      file("/etc/containerd/é.toml", "containerd-config", headers),
    ]);
    expect(files[0].content.toString()).toBe("[Service]\n\n");
  });

  test("a file of another format is never read for variables", () => {
    const { files } = sanitize([dropIn("[Service]\nEnvironmentFile=/etc/containerd/*\n"), config("version = 2\n")]);
    expect(unitEnvironment("containerd.service", files).variables.size).toBe(0);
  });
});

describe("fuzzing", () => {
  const given = hostileFiles(P);
  const pieces = [...oddities, '"""', "'''", "{", "}", ",", ".", " LD_PRELOAD=x ", "\nExecStart=x\n"];
  const variablesOf = (files) => unitEnvironment("containerd.service", files).variables;

  test.each([1, 2, 3, 9, 11].map((index) => [given[index].path, index]))("%s", (path, index) => {
    let refused = 0;
    fc.assert(
      fc.property(mutated(given[index].content, { pieces, most: 6 }), (content) => {
        let files;
        try {
          files = sanitize(given.with(index, { ...given[index], content })).files;
        } catch (error) {
          if (!(error instanceof UsageError)) throw error;
          return void refused++;
        }
        const result = files.find((one) => one.path === path).content;
        expect(splitLines(result).length).toBe(splitLines(content).length);
        expect([...variablesOf(files).keys()].filter((name) => !isProxyName(name))).toEqual([]);
        expect(result.toString()).not.toMatch(/(?:^|[\r\n\0])\s*(?:Exec\w+|LD_\w+|root|path|args|address|client)\s*=/);
      }),
      { seed: 5, numRuns: 200 },
    );
    expect(refused).toBeLessThan(10);
  });

  test("blanking changes no proxy variable of a drop-in", () =>
    fc.assert(
      fc.property(
        mutated(`[Service]\nEnvironment=A=b "HTTP_PROXY=${P}" C=d\nNice=1\nEnvironment=NO_PROXY=a\n`, {
          // A name with a specifier in it is left out on purpose, even one that expands to nothing.
          pieces: oddities.filter((piece) => piece !== "%i"),
        }),
        (content) => {
          const proxies = (files) => [...variablesOf(files)].filter(([name]) => /^(?:HTTP|NO)_PROXY$/.test(name));
          expect(proxies(sanitize([dropIn(content)]).files)).toEqual(proxies([dropIn(content)]));
        },
      ),
      { seed: 5, numRuns: 2000 },
    ));
});
