import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { parse } from "smol-toml";
import { beforeEach, describe, expect, test } from "vitest";
import { parse as parseYaml, parseDocument, stringify } from "yaml";
import { needs, skipWithout } from "../../../test/testing/host-needs.js";
import { maskPassword } from "../../formats/secrets/mask.js";
import { packagePath } from "../../support/paths.js";
import { collectFrom, treeContents, maskedAs } from "./testing/run-script.js";

const dropIn = "/etc/systemd/system/containerd.service.d/proxy.conf";
const config = "/etc/containerd/config.toml";
const afterScript = (content) => collectFrom({ [dropIn]: content }).packed[dropIn];
const setting = (password) => `[Service]\r\nEnvironment="HTTPS_PROXY=http://svc:${password}@proxy.corp:3128" # é`;

/** In a template, «text» must be masked and all else kept. */
function expectMasked(kind, template) {
  const expected = template.replace(/«(.*?)»/gs, (_, secret) => maskPassword(secret));
  expect(maskedAs(kind, template.replace(/[«»]/g, ""))).toBe(expected);
}

beforeEach((context) => skipWithout(context, needs.linux));

describe("a proxy's password", () => {
  test.for([
    ["p%40ss", "x%40xx"],
    ["p%%40ss", "x%%40xx"],
    ["50%high", "xx%hxxx"],
    ["a\\nb\\qc\\x41d\\x40", "x\\nx\\xx\\x78x\\x40"],
    [`a@b#c/d?e:f'g"h i`, `x@x#x/x?x:x'x"x x`],
    ["pä“", "xé€"],
    ["%%70%%D0%%96", "%%78%%C3%%A9"],
  ])("%s becomes %s", ([password, masked]) => {
    expect(maskedAs("variables", setting(password))).toBe(setting(masked));
  });

  const passwords = fc.sample(
    fc.string({ unit: fc.constantFrom(..."QZ7aFntq@#/?:'\"$!,;=äЖ€😀"), minLength: 1, maxLength: 12 }),
    { seed: 5, numRuns: 500 },
  );
  const lines = (spell) => passwords.map((one) => `https_proxy=http://CORP\\svc:${spell(one)}@proxy:3128`);

  test("becomes what repro --proxy makes of it", () => {
    expect(maskedAs("variables", lines(String).join("\n")).split("\n")).toEqual(lines(maskPassword));
  });

  test("does so too when it is percent-encoded throughout", () => {
    const encoded = (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&");
    expect(decodeURIComponent(maskedAs("variables", lines(encoded).join("\n"))).split("\n")).toEqual(
      lines(maskPassword),
    );
  });

  test.for([
    ["a BOM", (text) => Buffer.from(`\ufeff${text}\n\n`)],
    ["CR alone", (text) => Buffer.from(text.replace("\n", ""))],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["big-endian UTF-16", (text) => Buffer.from(`\ufeff${text}\r\n`, "utf16le").swap16()],
    ["a long line", (text) => Buffer.from(text.replace('="', `="NO_PROXY=${"10.0.0.1,".repeat(233_012)}" "`))],
  ])("is all that changes in a file with %s", ([, encode]) => {
    const file = (password) => encode(setting(password).replace("é", "!"));
    expect(afterScript(file("hunter%402")).equals(file("xxxxxx%40x"))).toBe(true);
  });
});

test.for([
  "Environment=“HTTPS_PROXY=http://p.corp:3128” “NO_PROXY=a,b”",
  "[service]\nEnviroment = HTTS_PROXY=htp:/p.corp:3128/ https-porxy=p:1 NOPROXY=a",
  "Environment=export HTTPS_PROXY = 'http://[fd00::1]:3128'\nUnsetEnvironment=HTTP_PROXY no_proxy",
  'Environment="NO_PROXY=localhost, db, \\\r\n# «a note»\r\n  .corp 10.0.0.0/8" A=«b» \\\n "C=«d e=f»"',
  "HTTPS_PROXY: http://p:1\nPROXY_HOST=p\nhttp_proxy=http://${PROXY_HOST}:$PORT\nexport http_proxy https_proxy",
  "HTTPS_PROXY=http://p:1/proxy.pac\nHTTP_PROXY=http://p:1/ # «ask ops@corp.com»\nNO_PROXY=a,::1 # «b.c»",
  "FTP_PROXY=http://«token»@p:1/«a?b=c»\nPROXY_AUTH=«svc:pw»\n#«HTTPS_PROXY=http://old:1»",
  'KEY="«one\ntwo=three\nfour==»"\nexport NEXT=«a b=c»\nNO_PROXY="a,b\n«TOKEN=c.d»',
  'ExecStartPre=-/bin/curl «-u a:b -H "Token: c" d=e»\nDescription=«mine»\nType=notify',
  "ExecStart=/usr/bin/env HTTPS_PROXY=http://p:1 «a --token=b»",
])("in variables, keeps the faults and masks the rest: %j", (template) => expectMasked("variables", template));

test.for([
  '[plugins.cri.registry.configs."a".auth]\nusername = "«a»"\npassword = "«{\\"k\\":\\"a\\nb\\"}»" # «c»',
  '[host."https://«a:b»@m/v2?«c=d»"]\nskip_verify = true\nheader = { ca = "«a»", b = ["«c»"] }\nca = "/a.crt"',
  'a = """«\nversion = "b"\n[c]\n»"""\nb = \'\'\'«it\'s»\'\'\'\nversion = 2\npin = 1111\n[x]\nserver = "«a»"',
  '[plugins.“cri”]\nsandbox_image = “a.test/pause:3”\npassword = «bare»\nregistry.mirrors."a".endpoint = [\n"http://m",\n]',
])("in TOML, keeps the keys and the listed settings: %j", (template) => expectMasked("toml", template));

test.for([
  "ExecStart=/usr/bin/dockerd -H «fd://» --insecure-registry a.corp:5000 --https-proxy=http://u:«p=w»@p:1 --label «a=b»",
  "ExecStart=/usr/local/bin/k3s \\\n server \\\n '--token' \\\n '«abc»' \\\n '--cluster-cidr' \\\n '10.42.0.0/16,fd00:a::/56' \\",
  "ExecStart=/usr/bin/podman run --rm -e «A=b.c/d» --creds «u:p» quay.io/acme/app:1 «serve e.f/g»",
  "[Container]\nImage=a.io/b\nTLSVerify=false\nPodmanArgs=--tls-verify=false --creds «u:p»\nSecret=«a»",
  'DOCKER_OPTS="--registry-mirror=https://«u:p»@m.corp --no-proxy a,b --log-opt «splunk-token=c»"',
  "K3S_URL='https://10.0.0.1:6443'\nK3S_TOKEN='«K10a::server:b»'\nImage=quay.io/a/b:v1",
])("in a runtime's command, keeps what affects a pull: %j", (template) => expectMasked("variables", template));

test.for([
  '{\n "proxies": {"https-proxy": "http://u:«p#w»@p:1", "noProxy": "a, b.c"},\n "log-opts": {"token": "«a\\"b»"}, "mtu": 1111\n}',
  '{"auths": {"a.io": {"auth": "«dTpw==»"}}, "insecure_registry": "a:5000", "registry-mirrors": ["https://m", "http://n",],}',
  '{\n // «"hosts": "a"»\n “insecure-registries”: [“a:5000”]\n "debug": true\n "b": «bare»\n}',
  '{"registry-mirrors": ["https://m, "«password": "a,b"]}»',
  '{"registry-mirrors": ["https://m"\n "password": "«a»", "hosts": "b" «"token": "c"}»',
])("in JSON, keeps the keys, the faults and the listed values: %j", (template) => expectMasked("json", template));

test.for([
  'mirrors:\n  "*":\n    endpoint:\n    - "https://«u:p»@m:5000/v2" # «a»\n    - http://n\n    rewrite:\n      "^a/(.*)": "b/$1"',
  "configs:\n  a.io:5000:\n    auth: {username: «u», password: '«it''s»'}\n    tls:\n      insecure_skip_verify: true\n\tca_file: /a.crt",
  "token: «a: b»\nkey: |-\n  «server: c»\n\n  «d: e»\nserver: https://a:6443\nother: «one»\n  «server: two»\n---\nkind: A",
  'endpoints: [http://m, "http://n"]\npassword: "«a\nserver: b»"\nargs:\n- «token=c»\n- name: «d»\n  podSubnet: 10.0.0.0/8',
  'server: "https://a\n«token: b»\n',
  "endpoint:\n  - http://u:«pass» #«word@m»\n  «password:abc»\nserver: a «token: b»",
])("in YAML, keeps the keys, the faults and the listed values: %j", (template) => expectMasked("yaml", template));

test("in containers.conf, masks variables as it does in a unit", () => {
  expectMasked("toml", '[engine]\nenv = ["https_proxy=http://u:«pw»@p:1", "TOKEN=«a»",\n "NO_PROXY=a,b"]');
});

test("in a file of flags, keeps the names and the listed values", () => {
  expectMasked("flags", "--cluster-domain=cluster.local\n--token «abc» # «--server d»\n--cluster-dns 10.152.183.10\n");
});

test("of a kubeconfig and a static pod, keeps only the address and the ranges", () => {
  const [server, range] = ["    server: https://10.0.0.1:6443", "    - --service-cluster-ip-range=10.96.0.0/12"];
  expect(maskedAs("kubeconfig", `- cluster:\n${server}\n    token: a\n`)).toBe(`\n${server}\n\n`);
  expect(maskedAs("manifest", `    - --token=a\n${range}\n      value: b\n`)).toBe(`\n${range}\n\n`);
});

test("in the journal, keeps starts and pulls", () => {
  const messages = [
    "systemd[1]: containerd.service: Ignoring invalid environment assignment «'export A=b': /etc/default/containerd»",
    `systemd[1]: ${dropIn}:3: Failed to resolve specifiers «in HTTPS_PROXY=http://a:b%40@p, ignoring: Invalid slot»`,
    "systemd[1]: containerd.service: Failed with result 'exit-code'.",
    'dockerd[3]: level=error msg="Handler for POST /images/create returned error: Get https://a.io/v2/: Forbidden"',
    "podman[4]: Error: initializing source docker://a.io/b:1: pinging container registry a.io: EOF",
    "podman[4]: «the app failed to load plugin abc»",
    "curl[7]: «pull failed for token abc»",
    'containerd[9]: time="1" level=info «msg="Exec with command [login abc]"»',
    'containerd[9]: level=error msg="PullImage \\"a.io/b:1@sha256:01\\" failed" error="Get \\"https://c/«d»?«sig=e»\\": EOF"',
    'containerd[9]: level=error msg="Head \\"https://«u:p»@m/v2/a/manifests/1?ns=a.io\\": failed to resolve"',
    'crio[5]: level=info msg="Pulled image: a.io/b@sha256:01"',
    'containerd[9]: level=error msg="Write failed" error="write /var/lib/containerd/a: no space left on device"',
    'dockerd[3]: level=error msg="Not continuing with pull after error: no basic auth credentials"',
    "containerd[3]: pull failed: it may require authorization: authorization failed: no basic auth credentials",
    "containerd[3]: pull failed: sent Authorization:« abc»",
    "dockerd[3]: pull failed: proxyconnect tcp: dial tcp: lookup svc:«abc»: no such host",
    "k3s[3]: failed to run ctr pull --u«ser a:b»",
  ];
  expectMasked("journal", messages.map((message) => `Mar 04 10:00:44 w1 ${message}\n`).join(""));
});

test.for(["containerd", "dockerd", "kubelet", "podman"])("no planted value leaves the journal of %s", (speaker) => {
  const logs = Object.values(treeContents(packagePath("test/cases/logs/secrets"))).join("");
  const journal = logs.replace(/^(\w+ \d+ \S+ \S+ \S+: )?(?=.)/gm, `Mar 04 10:00:44 w1 ${speaker}[1]: `);
  expect(maskedAs("journal", journal)).not.toContain("PLANTED");
});

describe("the secrets case", () => {
  const files = treeContents(packagePath("test/cases/secrets/node"));

  test("leaves no planted value", () => {
    const { packed, output } = collectFrom(files);
    const journal = maskedAs("journal", readFileSync(packagePath("test/cases/secrets/log.txt")));

    expect(Object.keys(packed)).toEqual(Object.keys(files));
    expect([...Object.values(packed), output, journal].join()).not.toContain("PLANTED");
    expect(parse(packed[config].toString())).toMatchObject({ version: 2 });
  });

  test("keeps config.toml valid with a PEM key on one line", () => {
    const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    const content = files[config].toString().replace("PLANTED6", key.replaceAll("\n", "\\n"));

    const packed = collectFrom({ [config]: content }).packed[config].toString();

    expect(packed).not.toContain(key.split("\n")[1].slice(-16));
    expect(packed).toHaveLength(content.length);
    expect(parse(packed)).toMatchObject({ version: 2 });
  });
});

test("no random value under a random name leaves in any kind of file", () => {
  const hosts = "/etc/containerd/certs.d/a.test/hosts.toml";
  const proxy = "HTTPS_PROXY=http://p:1";
  const templates = {
    [dropIn]: (name, value) =>
      `# ${value}\n${name}=${value}\nExecStart=/bin/a --${name} ${value}\nEnvironment="${name}=${value}" ${proxy} \\\n ${name}='${value}'`,
    "/etc/default/containerd": (name, value) =>
      `${name}=${value}\nexport ${name}="${value}\n${value}"\nhttp_proxy=http://u:${value}@p:1\nno_proxy=a # ${value}`,
    "/etc/profile.d/a.sh": (name, value) => `${name} ${value}\nexport ${proxy} ${name}="${value}"; ${name} ${value}`,
    [config]: (name, value, at) =>
      `[plugins.a${at}]\n${name} = "${value}" # ${value}\nb.c = ['${value}', { ${name} = """\n${value}""" }]`,
    [hosts]: (name, value, at) =>
      `[host."https://${value}@m${at}/?${value.replaceAll("@", "")}".header]\n${name} = ["${value}"]`,
    "/usr/local/share/ca-certificates/a.crt": (name, value) => `-----BEGIN ${name}-----\n${value}\n-----END A-----`,
    "/etc/hosts": (name, value) => `10.0.0.1 a # ${name} ${value}`,
  };
  // No name or template has a Q or a Z, so a single one that is left is a leak.
  const name = fc.stringMatching(/^[A-PR-Ya-y][A-PR-Ya-y_]{2,12}$/);
  const value = fc.stringMatching(/^[QZ]{2}[QZ0-9 .,:/+=@#$!-]{0,16}[QZ]={0,2}$/);
  const planted = fc.sample(fc.tuple(name, value), { seed: 5, numRuns: 200 });
  const files = Object.fromEntries(
    Object.entries(templates).map(([path, write]) => [path, planted.map((pair, at) => write(...pair, at)).join("\n")]),
  );

  const { packed } = collectFrom(files);

  for (const [path, content] of Object.entries(files)) {
    const lines = packed[path].toString().split("\n");
    expect.soft(lines.filter((line) => /[QZ]/.test(line))).toEqual([]);
    expect(lines, path).toHaveLength(content.split("\n").length);
  }
  for (const path of [config, hosts]) expect(() => parse(packed[path].toString()), path).not.toThrow();
});

describe("random documents with secrets beside the kept keys", () => {
  const secret = fc.string({ unit: fc.constantFrom(..."QZQZ \n:#,'\"{}[]-|&@=/"), minLength: 1, maxLength: 14 });
  const { tree } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, secret, fc.integer(), fc.array(tie("value"), { maxLength: 3 }), tie("tree")),
    tree: fc
      .tuple(fc.dictionary(fc.constantFrom("token", "password", "auth", "key"), tie("value")), fc.boolean())
      .map(([secrets, first]) => (first ? { ...kept, ...secrets } : { ...secrets, ...kept })),
  }));
  const kept = { endpoint: ["https://m.test"], server: "https://s.test:6443" };
  const documents = fc.sample(tree, { seed: 5, numRuns: 150 });
  const withoutSecrets = (value) =>
    JSON.stringify(value, (_, one) =>
      typeof one === "object" || String(one).startsWith("https://") ? one : typeof one,
    );

  test.for([
    ["json", "on one line", (value) => JSON.stringify(value), JSON.parse],
    ["json", "indented", (value) => JSON.stringify(value, null, "\t"), JSON.parse],
    [
      "yaml",
      "in blocks",
      (value) => stringify(value, { lineWidth: 20, minContentWidth: 5, aliasDuplicateObjects: false }),
      parseYaml,
    ],
    [
      "yaml",
      "in brackets",
      (value) => stringify(value, { collectionStyle: "flow", blockQuote: false, aliasDuplicateObjects: false }),
      parseYaml,
    ],
  ])("leave none in %s %s, and keep their shape", ([kind, , write, read]) => {
    // The library writes a few texts of several lines that it cannot read back.
    const sound = documents.filter((document) => {
      const readBack = parseDocument(write(document));
      return readBack.errors.length === 0 && JSON.stringify(readBack) === JSON.stringify(document);
    });
    const texts = sound.map((document) => write(document));
    expect(texts.length).toBeGreaterThan(100);

    const masked = maskedAs(kind, texts.join("\n---\n")).split("\n---\n");

    expect(masked.filter((text) => /[QZ]/.test(text))).toEqual([]);
    expect(masked.map((text) => text.length)).toEqual(texts.map((text) => text.length));
    expect(masked.map((text) => withoutSecrets(read(text)))).toEqual(sound.map(withoutSecrets));
  });

  test("leave none in JSON that has lost a quote, a comma or a bracket", () => {
    const damaged = documents.map((document, seed) => {
      const text = JSON.stringify(document, null, seed % 2);
      const marks = [...text.matchAll(/[",[\]{}]/g)];
      const { index } = marks[(seed * 7) % marks.length];
      return text.slice(0, index) + text.slice(index + 1);
    });
    const masked = maskedAs("json", damaged.join("\n---\n"));
    expect(masked.split("\n").filter((line) => /[QZ]/.test(line))).toEqual([]);
  });
});
