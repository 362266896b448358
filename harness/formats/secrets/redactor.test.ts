import fc from "fast-check";
import { expect, test } from "vitest";
import { Redactor } from "./redactor.js";

test.each([
  ["HTTPS_PROXY=http://svc:p@ss/w#rd@proxy:3128 next", "HTTPS_PROXY=http://svc:***@proxy:3128 next"],
  ["https_proxy=svc:pw@proxy:3128", "https_proxy=svc:***@proxy:3128"],
  ["Proxy-Authorization: Basic c3ZjOnB3", "Proxy-Authorization: Basic ***"],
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
