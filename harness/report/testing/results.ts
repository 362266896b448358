export function step(fields = {}) {
  const blank = {
    subject: "quay.io/acme/app:1",
    node: "node",
    message: "",
    seconds: 1,
    traffic: [],
    settings: [],
    journal: "",
  };
  return { action: "pull", ok: true, failure: null, route: "proxy", ...blank, ...fields };
}

export function cell(fields = {}) {
  const name = { file: "a.scenario.ts", scenario: "pulls", label: "1.7" };
  return { ...name, containerd: null, systemd: "257", verdict: "pass", seconds: 1, steps: [], files: [], ...fields };
}

export function results(cells, fields = {}) {
  return { formatVersion: 1, startedAt: "2026-01-01T00:00:00.000Z", seconds: 2, cells, ...fields };
}

export const timedOut = step({ ok: false, failure: "dial-timeout", route: "direct" });
