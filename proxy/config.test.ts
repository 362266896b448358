import { expect, test } from "vitest";
import { issueCertificate } from "./certificate-authority.js";
import { checkConfig } from "./config.js";
import { open, originAuthority, proxyAuthority } from "./testing/secure.js";

const leaf = await issueCertificate(proxyAuthority, "a.test");
const rule = (settings) => ({ rules: [{ action: "deny", pattern: "*", ...settings }] });
const fault = (settings) => ({ faults: [{ id: "f", ...settings }] });

test.each([
  [{ refusal: 403 }, 'one of the strings "403"'],
  [{ fualts: [] }, 'unknown setting "fualts"'],
  [{ logins: {} }, '"logins" must be a list'],
  [{ logins: [{ user: "me:hunter2", password: "" }] }, 'no ":" in a user name'],
  [{ parent: { url: "me:hunter2@parent.test" } }, "must start with http://"],
  [{ parent: { url: "http://me:1#hunter2@parent.test" } }, "%23"],
  [{ tls: { ...leaf, key: "hunter2" } }, "the key cannot be read"],
  [{ tls: { ...leaf, key: originAuthority.key } }, "does not belong"],
  [{ intercept: { authority: leaf, except: [] } }, "give a CA"],
  [{ trust: ["ca.pem"] }, "not a file name"],
  [rule({ action: "allow", refusal: "502" }), "only a deny rule"],
  [rule({ method: "CONNECT" }), "For tunnels, give none"],
  [rule({ path: "/a?sig=hunter2" }), "leave out spaces and the query"],
  [fault({ type: "toString" }), "use one of delay, "],
  [fault({ type: "cut" }), '"afterBytes" is missing'],
  [fault({ type: "fail" }), '"times" is missing'],
  [fault({ type: "delay", ms: 2 ** 31 }), "from 1 to 2147483647"],
  [fault({ type: "delay", ms: 1, host: "a b" }), "Bad proxy pattern"],
  [{ faults: [1, 2].map((ms) => ({ id: "f", type: "delay", ms })) }, "Two proxy faults"],
])("bad configuration %# is refused with advice and no secret", (settings, advice) => {
  const check = () => checkConfig({ ...open, ...settings });
  expect(check).toThrow(advice);
  expect(check).not.toThrow("hunter2");
});
