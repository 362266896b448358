import { step, timedOut } from "../../../report/testing/results.js";

export const dropIn = "/etc/systemd/system/containerd.service.d/proxy.conf";

export function file(content, path = dropIn, fields = {}) {
  return { path, role: "drop-in", content: Buffer.from(content), source: path, ...fields };
}

export function setupOf(files, { login, ...fields } = {}) {
  const proxy = { host: "proxy.corp.test", port: 3128, tls: false, basis: "files", login };
  const network = { egress: "drop", proxy, internal: [], intercept: false, unresolved: [] };
  const client = {
    runtime: { name: "containerd", unit: "containerd.service" },
    client: "cri",
    clientArgs: [],
    clientEnv: {},
    clientShell: "root",
  };
  return { image: "quay.io/acme/app:1", ...client, files, network, ...fields };
}

export function observation(pull = step(), containerd = "1.7.24") {
  return {
    containerd,
    systemd: "257",
    restart: step({ action: "restart", subject: "containerd", route: "none" }),
    pull,
  };
}

/** A time-out on this version, mended by `fixed` if given. */
export function onVersion(label, fixed, fields = {}) {
  const containerd = `${label}.0`;
  const message = "failed to do request: dial tcp 198.18.0.9:443: i/o timeout";
  return {
    label,
    observed: observation({ ...timedOut, message }, containerd),
    failure: "dial-timeout",
    route: "direct",
    reproduced: true,
    matchesLog: null,
    causes: fixed ? [{ code: "typo", file: dropIn, line: 2, explanation: "The line has a typo." }] : [],
    fix: fixed && { setup: fixed, proved: true, observed: observation(step(), containerd) },
    ...fields,
  };
}

export function reproduction(setup, outcomes, fields = {}) {
  const said = { used: ["proxy.conf"], ignored: [], assumptions: [] };
  const customer = { files: setup.files, outsideSettings: [], passwordsMasked: false, ...said };
  const failed = outcomes.filter(({ reproduced }) => reproduced);
  const verdict = failed.length === 0 ? "works" : failed.some(({ fix }) => fix?.proved) ? "proved" : "reproduced";
  return {
    verdict,
    doubts: [],
    warnings: [],
    customer,
    setup,
    assumptions: ["Direct traffic is dropped."],
    restsOn: [],
    leftOut: [],
    findings: [],
    unexplained: [],
    outcomes: outcomes.map((one) => ({ setup, alternatives: [], ...one })),
    ...fields,
  };
}
