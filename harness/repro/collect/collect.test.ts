import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { needs, skipWithout } from "../../../test/testing/host-needs.js";
import { maskPassword, maskPasswordsIn } from "../../formats/secrets/mask.js";
import { collectFrom } from "./testing/run-script.js";

const units = "/etc/systemd/system";
const dropIn = `${units}/containerd.service.d/proxy.conf`;
const afterScript = (content) => collectFrom({ [dropIn]: content }).packed[dropIn];
const setting = (password) => `[Service]\r\nEnvironment="HTTPS_PROXY=http://svc:${password}@proxy.corp:3128" # é`;

// The script is for a node, and uses a Linux system's sed and tar.
beforeEach((context) => skipWithout(context, needs.linux));

describe("masking", () => {
  test.for([
    ["p%40ss", "x%40xx"],
    ["p%%40ss", "x%%40xx"],
    ["50%high", "xx%hxxx"],
    ["a\\nb\\qc\\x41d", "x\\nx\\xx\\x41x"],
    [`a@b#c/d?e:f'g"h i`, `x@x#x/x?x:x'x"x x`],
    ["pä“", "xé€"],
  ])("%s becomes %s", ([password, masked]) => {
    expect(maskPassword(password)).toBe(masked);
    expect(afterScript(setting(password)).toString()).toBe(setting(masked));
  });

  test.for([
    "pull quay.io/acme/app:1@sha256:0123",
    "HTTPS_PROXY=http://proxy.corp:3128/ # ask ops@corp.com",
    "NO_PROXY=localhost,::1 # ask ops@corp.com",
  ])("leaves %s alone", (text) => {
    expect(maskPasswordsIn(text)).toBe(text);
  });

  const piece = fc.constantFrom(..."QZ7aFntxu@#/?:'\"%\\$!,;=äЖ€😀", "%40", "%%", "\\x4", "\\101");
  const password = fc.array(piece, { minLength: 1, maxLength: 12 }).map((pieces) => pieces.join(""));
  const start = fc.constantFrom("HTTPS_PROXY=http://", "https_proxy=", 'parse "', "ALL_PROXY='socks5://");
  const user = fc.constantFrom("svc", "CORP\\svc", "svc@corp.com");
  const end = fc.constantFrom("proxy:3128", '10.0.0.1/"', "proxy.corp\r", "proxy:1 # ops@corp.com");

  test("masks the whole password and nothing else, and only once", () => {
    const property = fc.property(start, user, password, end, (before, name, secret, after) => {
      const masked = maskPasswordsIn(`${before}${name}:${secret}@${after}`);
      expect(masked).toBe(`${before}${name}:${maskPassword(secret)}@${after}`);
      expect(Buffer.byteLength(maskPassword(secret))).toBe(Buffer.byteLength(secret));
      expect(maskPasswordsIn(masked)).toBe(masked);
    });
    fc.assert(property, { seed: 5, numRuns: 2000 });
  });

  test("the script and the TypeScript agree", () => {
    const scrap = fc.oneof(start, user, password, end, fc.constantFrom(" ", "\t", ":", "@", "@sha256:", "\n- "));
    // The dash keeps a line from being an assignment, whose unrelated values the script masks too.
    const texts = fc.array(scrap, { minLength: 1000, maxLength: 1500 }).map((scraps) => `- ${scraps.join("")}`);
    const property = fc.property(texts, (text) => {
      expect(afterScript(text).toString().split("\n")).toEqual(maskPasswordsIn(text).split("\n"));
    });
    fc.assert(property, { seed: 5, numRuns: 10, endOnFailure: true });
  });

  test.for([
    ["a BOM", (text) => Buffer.from(`\ufeff${text}\n\n`)],
    ["Latin-1", (text) => Buffer.from(text, "latin1")],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["big-endian UTF-16", (text) => Buffer.from(`\ufeff${text}\r\n`, "utf16le").swap16()],
    ["a long line", (text) => Buffer.from(text.replace('="', `="NO_PROXY=${"10.0.0.1,".repeat(233_012)}" "`))],
  ])("keeps every other byte of a file with %s", ([, encode]) => {
    expect(afterScript(encode(setting("hunter%402"))).equals(encode(setting("xxxxxx%40x")))).toBe(true);
  });
});

test("the script packs what bears on a pull, and no secret", () => {
  const proxy = "HTTPS_PROXY=http://svc:PLANTED@proxy.corp:3128";
  const certificate = "-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----\n";
  const key = "-----BEGIN EC PRIVATE KEY-----\nPLANTED\n-----END EC PRIVATE KEY-----\n";
  const wanted = {
    [`${units}/containerd.service`]:
      "[Service]\nExecStart=/bin/containerd --config /opt/c.toml\nEnvironmentFile=-/opt/my env\r\n",
    [`${units}/containerd.service.d/proxy.txt`]: `Environment="DSN=a PLANTED" \\\n  "${proxy}" B=PLANTED\n`,
    [`${units}/docker.service.d/a.conf`]: `[Service]\nExecStart=/bin/a PLANTED\nEnvironment=${proxy}\n`,
    [`${units}/k3s.service.env`]: `K3S_TOKEN='PLANTED'\n#OLD=PLANTED\nexport ${proxy}\nPROXY_PASSWORD=PLANTED\n`,
    "/opt/my env": `AWS_ACCESS_KEY_ID = PLANTED\nA="b\nPLANTED"\n${proxy}\n`,
    "/etc/systemd/system.conf": `[Manager]\nDefaultEnvironment=${proxy} A=PLANTED\n`,
    "/etc/profile.d/proxy.sh": `login PLANTED\nexport ${proxy}\n`,
    "/opt/c.toml": `imports = [\n  "more/*.toml",\n]\n[plugins.cri.registry]\nconfig_path = "/a:/b"\n`,
    "/opt/more/auth.toml": `[r.configs."a".auth]\nusername = "PLANTED"\npassword = "PLANTED"\n[b]\nidentitytoken='PLANTED'\n`,
    "/b/quay.io/hosts.toml": `[host."https://m"]\nca = "/opt/ca.pem"\nheader = { a = "PLANTED" }\n[host."https://m".header]\nx-a = [\n"PLANTED",\n]\n`,
    "/opt/ca.pem": key + certificate,
    "/usr/local/share/ca-certificates/corp.crt": certificate + key,
    "/etc/hosts": "127.0.1.1 node\n",
  };
  const unwanted = {
    "/b/quay.io/client.key": key,
    "/etc/profile.d/a.sh": "A=PLANTED\n",
    [`${units}/a.service`]: "A=PLANTED",
  };

  const { packed, left } = collectFrom({ ...wanted, ...unwanted });

  expect(left).toEqual(["out.tar.gz", "the root"]);
  expect(Object.keys(packed).sort()).toEqual(Object.keys(wanted).sort());
  for (const [path, content] of Object.entries(wanted)) {
    const text = packed[path].toString();
    expect(text, path).not.toContain("PLANTED");
    expect(text.split("\n"), path).toHaveLength(content.split("\n").length);
    expect(text.includes(maskPasswordsIn(proxy)), path).toBe(content.includes(proxy));
    expect(text.includes(certificate), path).toBe(content.includes(certificate));
  }
});
