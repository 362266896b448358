import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { redactedError } from "./crashes.js";
import { redact, Redactor } from "./redactor.js";

test.each([
  ["HTTPS_PROXY=http://svc:p@ss/w#rd@proxy:3128 next", "HTTPS_PROXY=http://svc:***@proxy:3128 next"],
  ["https_proxy=svc:pw@proxy:3128", "https_proxy=svc:***@proxy:3128"],
  ["Proxy-Authorization: Basic c3ZjOnB3", "Proxy-Authorization: Basic ***"],
  ["http://ghp_abc@proxy:8080 http://ghp_abc:@p.test", "http://***@proxy:8080 http://***:@p.test"],
  ["http:/svc:a b@proxy:3128 ask ops@corp.test", "http:/svc:***@proxy:3128 ask ops@corp.test"],
  ['parse "svc:pw@proxy:3128"', 'parse "svc:***@proxy:3128"'],
  [
    'Get \\"https://b.test/a?ns=a.io&to=https://c&Sig=k%2F&abc\\"',
    'Get \\"https://b.test/a?ns=a.io&to=***&Sig=***&***\\"',
  ],
  ["ExecStartPre=/bin/login a \\\n b\nUser=c", "ExecStartPre=/bin/login ***\nUser=c"],
  ["ExecStart=/bin/containerd --config /etc/c.toml -k abc", "ExecStart=/bin/containerd --config /etc/c.toml ***"],
  [
    '[host."é".header]\nA = ["b",\n\'c\']\nB = "Bearer d"',
    '[host."é".header]\nA = ["***",\n\'***\']\nB = "Bearer ***"',
  ],
  ['password = "a b c"', 'password = "***"'],
  ["ctr image pull --user bob:pw quay.io/a", "ctr image pull --user bob:*** quay.io/a"],
  [
    "-----BEGIN EC PRIVATE KEY-----\nabc\n-----END EC PRIVATE KEY-----",
    "-----BEGIN EC PRIVATE KEY-----\n***\n-----END EC PRIVATE KEY-----",
  ],
])("masks what looks like a secret in %j", (text, masked) => expect(new Redactor().redact(text)).toBe(masked));

test.each(["https://quay.io:443/v2/a/b@sha256:abc", "failed to fetch anonymous token: Get", "http://proxy:3128"])(
  "leaves %j alone",
  (text) => expect(new Redactor().redact(text)).toBe(text),
);

test.each([
  ["Ignoring invalid environment assignment 'export PW=a b': /etc/x", "assignment 'export PW=***': /etc/x"],
  ["Invalid environment assignment, ignoring: rest-of-a-value", "ignoring: ***"],
  ['Invalid syntax, ignoring: "A=b c" "HTTPS_PROXY=http://p:1', 'ignoring: "A=*** "HTTPS_PROXY=http://p:1'],
  ["Failed to resolve specifiers in KEY=a%zb, ignoring: Invalid slot", "in KEY=***, ignoring: Invalid slot"],
  ['Ignoring unknown escape sequences: "curl \\k"', 'sequences: "***"'],
  ["Invalid environment assignment, ignoring: “HTTPS_PROXY=http://u:pw@p:1”", "“HTTPS_PROXY=http://u:***@p:1”"],
  ["Invalid environment assignment, ignoring: .corp.test,10.0.0.0/8", "ignoring: .corp.test,10.0.0.0/8"],
  ["Unknown key name 'Enviroment' in section 'Service', ignoring.", "'Enviroment' in section 'Service', ignoring."],
])("of systemd's echo %j, only names and proxy settings stay", (text, end) => {
  expect(redact(text).slice(-end.length)).toBe(end);
});

test("learns a password from a file, and masks it where a program echoes it bare", () => {
  const redactor = new Redactor();
  redactor.learnFrom("Environment=HTTPS_PROXY=http://svc:s3%%40cret@proxy:3128");
  expect(redactor.redact("saw s3@cret, s3%40cret and s3%%40cret")).toBe("saw ***, *** and ***");
});

test("no spelling of a known secret survives", () => {
  const property = fc.property(
    fc.stringMatching(/^[a-z]{3}[!-)+-~]{5,20}$/),
    fc.stringMatching(/^[a-z]{0,5}$/),
    (secret, user) => {
      const redactor = new Redactor();
      redactor.add(secret);
      for (const spelling of [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)]) {
        expect(redactor.redact(`< ${spelling} >`)).toMatch(/^< \*\*\*\\? >$/);
      }
      const left = redactor.redact(btoa(`${user}:${secret}`));
      expect(left).toMatch(new RegExp(`^[\\w+/]{0,${Math.ceil(((user.length + 1) * 4) / 3)}}\\*\\*\\*$`));
    },
  );
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test.each([12, 4000])("masks a secret of %i characters in base64 that is broken into lines", (length) => {
  const secret = "Tn5badger2Yc".repeat(400).slice(0, length);
  const redactor = new Redactor();
  redactor.add(secret);
  const wrapped = (text) => btoa(text).replace(/.{76}/g, "$&\n");
  expect(redactor.redact(`saw ${secret}`)).toBe("saw ***");
  const padding = "#".repeat(51);
  expect(redactor.redact(wrapped(padding + secret))).toBe(`${btoa(padding)}***`);
  expect(redactor.redact(wrapped(padding.repeat(3)))).toBe(wrapped(padding.repeat(3)));
});

test("masks a password among 5,000 other secrets", () => {
  const redactor = new Redactor();
  for (let line = 0; line < 5000; line++) redactor.add(`added for ticket ${line} by the network team`);
  redactor.add("hunter2");
  expect(redactor.redact("hunter2, added for ticket 4999 by the network team")).toBe("***, ***");
});

test("a redactor that has failed quotes nothing, and lets no more text through", () => {
  const redactor = new Redactor();
  const failing = {
    get kind() {
      throw new SyntaxError("Invalid regular expression: /hunter2/");
    },
  };
  const withheld = /^The search for secrets failed \(SyntaxError\), so the output is withheld[^/]*$/;
  expect(() => redactor.learn([failing], "")).toThrow(withheld);
  expect(() => redactor.redact("hunter2")).toThrow(withheld);
});

test("a test runner gets an error without the secrets in its causes", () => {
  new Redactor().add("Tn5badger");
  const cause = new AggregateError([new Error("inner Tn5badger")], "--token abc");
  const copy = redactedError(new Error("outer Tn5badger", { cause }));
  expect(copy.message).toMatch(/^Error: outer \*\*\*\n +at [^]*--token \*\*\*[^]*inner \*\*\*/);
  expect(inspect(copy)).not.toContain("Tn5badger");
});

test("a sentence above a hosts file keeps its path", () => {
  const sentence = "Create /etc/certs.d/a.test:5000/hosts.toml with this text, where *** is the password:";
  expect(redact(`${sentence}\n[host."https://a.test:5000".header]\nauthorization = "Basic abcdefgh"`)).toBe(
    `${sentence}\n[host."https://a.test:5000".header]\nauthorization = "Basic ***"`,
  );
});

test("the names and constants in a copied Python file are not taken for passwords, and its strings are", () => {
  const redactor = new Redactor();
  const source = [
    "def ask(password=None, ask_pass=True):",
    "    stdout, stderr = child.communicate()",
    "    secret = stdout",
    '    token = "letmein"',
    '    run("PASSWORD=open login http://svc:sesame@proxy:3128")',
    'CONFIG = """',
    "password = swordfish",
    '"""',
  ];
  redactor.learnFromFile("/opt/tool/cli.py", source.join("\n"));
  expect(redactor.redact("stdout True None letmein open sesame swordfish")).toBe("stdout True None *** *** *** ***");
  redactor.learnFromFile("/etc/tool.conf", "password = stdout\n# Logs go to stdout.");
  expect(redactor.redact("stdout")).toBe("***");
});
