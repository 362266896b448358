import { gzipSync } from "node:zlib";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { readCustomer } from "../index.js";
import { dropIn, dropInPath, folderOf, proxy, readFiles, refusal, roles, texts, unit } from "../testing/inputs.js";
import * as samples from "../testing/samples.js";

const { bundle, modelTable } = samples;
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
const rendered = (noProxy: string) =>
  `[Service]\nEnvironment="HTTP_PROXY=${proxy}" "HTTPS_PROXY=${proxy}" "NO_PROXY=${noProxy}"\n`;

const savings = {
  CRLF: (text: string) => text.replaceAll("\n", "\r\n"),
  BOM: (text: string) => `\ufeff${text}`,
  "UTF-16": (text: string) => utf16(text.replaceAll("\n", "\r\n")),
  "non-breaking spaces": (text: string) => text.replace(/^[ #]+/gm, (start) => start.replaceAll(" ", "\u00a0")),
  tabs: (text: string) => text.replace(/^( {2})+/gm, (indent) => "\t".repeat(indent.length / 2)),
  prompt: (text: string) => `ubuntu@jump:~$ cat it\n${text}\nubuntu@jump:~$ `,
  Markdown: (text: string) => `Here it is: see below: thanks\n\n\`\`\`yaml\n${text}\n\`\`\`\nRegards\n`,
};

describe.each(["paste", "cloudConfig", "installConfig", "modelYaml", "modelJson"] as const)("%s", (name) => {
  test.each(Object.entries(savings))("reads the same with %s", async (_, save) => {
    expect(texts(await readFiles({ input: save(samples[name]) }))).toEqual(
      texts(await readFiles({ input: samples[name] })),
    );
  });
});

describe("a paste", () => {
  test("gives each file with its own line numbers", async () => {
    expect(texts(await readFiles({ paste: samples.paste }))).toEqual({
      "/lib/systemd/system/containerd.service": unit,
      [dropInPath]: dropIn,
    });
  });

  test("loses a terminal's padding", async () => {
    const paste = samples.paste.replaceAll("\n", "   \n");
    expect(texts(await readFiles({ paste }))[dropInPath]).toBe(dropIn);
  });

  test("keeps a file's own path comment, carriage returns and curly quotes", async () => {
    const own = `# ${dropInPath}\r\n[Service]\r\nEnvironment=“HTTPS_PROXY=${proxy}”\r\n`;
    expect(texts(await readFiles({ paste: `# ${dropInPath}\n${own}` }))).toEqual({ [dropInPath]: own });
  });

  test("finds an environment file further down, or beside it", async () => {
    const paste = `> # ${dropInPath}\n> [Service]\n> EnvironmentFile=/opt/a\n> EnvironmentFile=/opt/b\n$ cat /opt/a\nA=1\n`;
    const customer = await readFiles({ "vars.txt": "no_proxy=b\n", paste });
    expect(texts(customer)).toMatchObject({ "/opt/a": "A=1\n", "/opt/b": "no_proxy=b\n" });
  });
});

describe("loose files", () => {
  test("are told by content, and their paths are said", async () => {
    const files = {
      "proxy.txt": dropIn,
      a: unit,
      b: samples.config,
      c: samples.hostsToml,
      d: samples.certificate,
      "p.sh": "export http_proxy=x\n",
      environment: "http_proxy=x\n",
    };
    const customer = await readCustomer([folderOf(files)]);
    expect(roles(customer)).toEqual({
      [dropInPath]: "drop-in",
      "/etc/systemd/system/containerd.service": "unit",
      "/etc/containerd/config.toml": "containerd-config",
      "/etc/containerd/certs.d/docker.io/hosts.toml": "hosts-toml",
      "/etc/containerd/certs.d/docker.io/mirror.pem": "certificate",
      "/etc/profile.d/p.sh": "profile",
      "/etc/environment": "login-environment",
    });
    for (const { path } of customer.files) expect(customer.assumptions.join()).toContain(path);
  });

  test("stay byte for byte", async () => {
    const content = utf16(`# ${dropInPath}\r\n${dropIn}`);
    expect((await readFiles({ "proxy.conf": content })).files).toMatchObject([{ path: dropInPath, content }]);
  });
});

describe("Juju", () => {
  test.each([
    [modelTable(), 6],
    [samples.modelYaml, 7],
    [samples.modelYaml.replace(/"(.*)"/, "“$1”"), 7],
    [samples.modelJson, 1],
  ])("renders model config %# in either order, or alone", async (model, line) => {
    for (const files of [{ bundle, model }, { model, bundle }, { model }]) {
      const customer = await readFiles(files);
      expect(texts(customer)).toEqual({ [dropInPath]: rendered("localhost,10.0.0.0,10.0.0.1,10.0.0.2,10.0.0.3") });
      expect(customer.files[0]).toMatchObject({
        renderedBy: "Juju's containerd charm",
        source: expect.stringMatching(`model:${line}$`),
      });
    }
  });

  test("the charm's option wins and is not expanded, also in one paste", async () => {
    const own = bundle.replace("gpu_driver: none", "no_proxy: 10.0.0.0/8");
    const customer = await readFiles({ both: `$ juju export-bundle\n${own}$ juju model-config\n${modelTable()}` });
    expect(texts(customer)).toEqual({ [dropInPath]: rendered("10.0.0.0/8") });
    expect(customer.files[0]!.source).toMatch(/both:7$/);
  });

  test("without a containerd application nothing is rendered", async () => {
    const customer = await readFiles({ bundle: bundle.replaceAll("containerd", "docker"), model: modelTable() });
    expect(customer.files).toEqual([]);
    expect(customer.outsideSettings[1]).toMatchObject({ name: "HTTPS_PROXY", value: proxy, line: 5 });
  });

  test("the private ranges are written out in full", async () => {
    const { files } = await readFiles({ model: modelTable("10.0.0.0/8,192.168.0.0/16,172.16.0.0/12") });
    expect(files[0]!.content.length).toBe(rendered("").length + 245_851_135);
    expect(files[0]!.content.subarray(-17).toString()).toBe(',172.31.255.255"\n');
  }, 30_000);

  test.each(["0.0.0.0/0", "fd00::/8", "10.0.0.0/7"])("%s is past the limit", async (list) => {
    expect(await refusal(readFiles({ model: modelTable(list) }))).toMatch(/model:6: .*past 300 MiB/);
  });

  test("JSON may have a comment above it", async () => {
    expect(roles(await readFiles({ model: `// staging\n${samples.modelJson}` }))).toEqual({ [dropInPath]: "drop-in" });
  });

  test("custom_registries becomes containerd's config and a CA", async () => {
    const registry = { url: "https://r.test:5000", username: "u", password: 'p"w', ca_file: btoa(samples.certificate) };
    const withOption = (json: string) => bundle.replace("gpu_driver: none", `custom_registries: '${json}'`);
    const files = texts(await readFiles({ bundle: withOption(JSON.stringify([registry])) }));
    expect(files["/etc/containerd/r.test:5000.ca"]).toBe(samples.certificate);
    expect(parse(files["/etc/containerd/config.toml"]!)).toHaveProperty(
      ["plugins", "io.containerd.grpc.v1.cri", "registry"],
      {
        mirrors: { "r.test:5000": { endpoint: [registry.url] } },
        configs: {
          "r.test:5000": {
            auth: { username: "u", password: 'p"w' },
            tls: { ca_file: "/etc/containerd/r.test:5000.ca" },
          },
        },
      },
    );
    const { ignored } = await readFiles({ bundle: withOption('{"url": "a"}'), model: modelTable() });
    expect(ignored.join()).toMatch(/custom_registries .*not a JSON list/);
  });

  test("two models are ambiguous", async () => {
    expect(await refusal(readFiles({ a: modelTable("x"), b: modelTable("y") }))).toMatch(/b:6: .*a:6/);
  });
});

describe("install-config.yaml", () => {
  test("gives the proxy and the CA, and never the pull secret", async () => {
    const customer = await readFiles({ config: samples.installConfig });
    expect(customer.runtime.unit).toBe("crio.service");
    expect(Object.values(texts(customer)).slice(0, 2)).toEqual([
      '[Service]\nEnvironment="HTTPS_PROXY=http://svc:p%%40ss@proxy.corp.test:3128"\nEnvironment="NO_PROXY=.corp.test"\n',
      samples.certificate,
    ]);
    expect(JSON.stringify({ ...customer, files: [] })).not.toMatch(/hunter2|40ss/);
  });

  test("an error does not quote the line", async () => {
    const message = await refusal(readFiles({ config: samples.installConfig.replace("'{", "'{'") }));
    expect(message).toContain("config:6");
    expect(message).not.toContain("hunter2");
  });
});

describe("cloud-init", () => {
  const entry = (rest: string) => `- {path: ${dropInPath}, ${rest}}\n`;
  const zipped = (text: string) => gzipSync(text).toString("base64");

  test("decodes and appends", async () => {
    const entries = [
      `encoding: b64, content: ${btoa("a\r\n")}`,
      `append: yes, encoding: gz+b64, content: ${zipped("b\n")}`,
      `append: true, encoding: gzip, content: !!binary ${zipped("c\n")}`,
    ];
    expect(texts(await readFiles({ data: `write_files:\n${entries.map(entry).join("")}` }))).toEqual({
      [dropInPath]: "a\r\nb\nc\n",
    });
  });

  const caFolder = "/usr/local/share/ca-certificates";
  const written = `write_files:\n- {path: ${caFolder}/early.crt}\n- {path: ${caFolder}/late.crt, defer: true}\n`;
  const trusted = `ca-certs: {trusted: [${JSON.stringify(samples.certificate)}]}\n`;

  test.each([
    [trusted, { "cloud-init-ca-cert-1.crt": undefined }],
    [`${written}# update-ca-certificates`, { "early.crt": true, "late.crt": true }],
    [`${written}runcmd:\n- [update-ca-certificates]`, { "early.crt": undefined, "late.crt": undefined }],
    [written + trusted, { "cloud-init-ca-cert-1.crt": undefined, "early.crt": undefined, "late.crt": true }],
  ])("tells which CAs the bundle lacks %#", async (data, lacked) => {
    const { files } = await readFiles({ data });
    const byName = files.map(({ path, notInBundle }) => [path.slice(caFolder.length + 1), notInBundle]);
    expect(Object.fromEntries(byName)).toStrictEqual(lacked);
  });

  test("keeps the oddities of a file's text", async () => {
    const odd = (text: string) => text.replace(/Environment="(.*)"/, "Environment=\u00a0“$1”\t");
    expect(texts(await readFiles({ data: odd(samples.cloudConfig) }))).toEqual({ [dropInPath]: odd(dropIn) });
  });

  test("lists every bad entry", async () => {
    const data = `write_files:\n${entry("encoding: b64, content: '[]'")}${entry("encoding: rot13")}- content: x\n`;
    expect(await refusal(readFiles({ data }))).toMatch(
      /data:2: .*base64.*\n.*data:3: .*encoding.*\n.*data:4: .*no path/,
    );
  });

  test("refuses what expands past a limit", async () => {
    const data = `write_files:\n${entry(`encoding: gz+b64, content: ${zipped("x".repeat(5000))}`)}`;
    expect(await refusal(readFiles({ data }, { fileBytes: 1000 }))).toContain("unpacks to over 1000 bytes");
    expect(await refusal(readFiles({ data }, { yamlBytes: 10 }))).toContain("larger than 10 bytes");
    const levels = Array.from({ length: 30 }, (_, level) => `k${level + 1}: &a${level + 1} [*a${level}, *a${level}]\n`);
    expect(await refusal(readFiles({ data: `write_files: &a0 []\n${levels.join("")}` }))).toContain("aliases expand");
    expect(await refusal(readFiles({ data: `write_files: ${"[".repeat(20_000)}` }))).toContain("data");
  });
});

test.each([dropInPath, "http-proxy.conf"])("the log beside %s is not a file of no use", async (path) => {
  const folder = folderOf({ [path]: dropIn, log: "proxyconnect tcp: connection refused\n" });
  const logPath = `${folder}/log`;
  expect((await readCustomer([folder])).unusable).toEqual([logPath]);
  expect((await readCustomer([folder], {}, { logPath })).unusable).toEqual([]);
});
