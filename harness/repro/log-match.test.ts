import { expect, test } from "vitest";
import { findFailures } from "../diagnosis/read/log/index.js";
import { classifyFailure } from "../evidence/failure-kinds.js";
import { step } from "../report/testing/results.js";
import { matchesLog, mayMatchLog } from "./log-match.js";

const error = (end, host = "quay.io") =>
  `failed to resolve reference "quay.io/a:1": failed to do request: Head "https://${host}/v2/a/manifests/1": ${end}`;
const refused = error("dial tcp 198.18.8.1:443: connect: connection refused");
const noName = error("dial tcp: lookup quay.io on 198.18.0.2:53: no such host");
const unknownCa = "x509: certificate signed by unknown authority";
const toProxy = (address, end) => error(`proxyconnect tcp: dial tcp ${address}: ${end}`);

test.for([
  [error("dial tcp 203.0.113.7:443: getsockopt: connection refused"), refused, true, true],
  [error("dial tcp 203.0.113.7:443: i/o timeout"), refused, false, true],
  [error("dial tcp 203.0.113.7:443: connect: connection refused", "cdn.test"), refused, false, false],
  [error("net/http: TLS handshake timeout"), refused, false, false],
  [error("dial tcp: lookup quay.io: no such host"), noName, true, true],
  [error("dial tcp: lookup quay.io on [::1]:53: read: connection refused"), noName, false, false],
  [error(unknownCa), error(`tls: failed to verify certificate: ${unknownCa}`), true, true],
  [error("URLBlocked"), error("Forbidden"), true, true],
  [toProxy("10.0.0.3:3128", "i/o timeout"), toProxy("198.18.2.1:3128", "connect: connection refused"), false, true],
  [toProxy("10.0.0.3:3128", "i/o timeout"), toProxy("127.0.0.1:3128", "connect: connection refused"), false, false],
  [toProxy("10.0.0.3:3128", "connect: connection refused"), refused, false, false],
])("%s against %s", ([theirs, message, matches, mayMatch]) => {
  const [logged] = findFailures(theirs);
  const observed = { restart: step(), pull: step({ ok: false, failure: classifyFailure(message), message }) };
  expect([matchesLog(logged, observed), mayMatchLog(logged, observed)]).toEqual([matches, mayMatch]);
});
