import type { FileRole } from "../../customer.js";
import { fixOf } from "../../fix/index.js";
import { Secrets } from "../../quoting/secrets.js";
import type { PullEvidence } from "../../findings.js";
import { predictedPull, stepOf } from "../../find/predict.js";
import { unitEnvironment } from "../../../formats/systemd/unit-environment.js";
import type { Network, Setup, SetupFile } from "../../setup.js";
import { diagnose, intendedProxies } from "../index.js";
import { containerdService as runtime } from "../../../runtimes/containerd/paths.js";

export const P = "http://proxy.corp.test:3128";
export const folder = "/etc/systemd/system/containerd.service.d";

export const file = (path: string, role: FileRole, content: string | Buffer): SetupFile => ({
  path,
  role,
  content: Buffer.from(content),
  source: "test",
});
export const dropIn = (lines: string, name = "proxy.conf") =>
  file(`${folder}/${name}`, "drop-in", `[Service]\n${lines}\n`);
export const inEnvironmentFile = (lines: string | Buffer) => [
  dropIn("EnvironmentFile=-/etc/default/containerd", "defaults.conf"),
  file("/etc/default/containerd", "environment-file", lines),
];

export function setupOf(files: SetupFile[], network: Partial<Network> = {}, rest: Partial<Setup> = {}): Setup {
  const [intended] = intendedProxies({ runtime, files }, []);
  const proxy = {
    host: "proxy.example",
    port: 3128,
    ...intended,
    tls: false,
    socks: false,
    basis: intended ? "files" : "placeholder",
  } as const;
  return {
    runtime,
    image: "quay.io/acme/app:1",
    client: "cri",
    clientArgs: [],
    clientEnv: {},
    clientShell: "root",
    files,
    network: { egress: "reject", proxy, internal: [], intercept: false, unresolved: [], ...network },
    ...rest,
  };
}

export const variablesOf = ({ files }: Setup) =>
  Object.fromEntries(
    [...unitEnvironment("containerd.service", files).variables].map(([name, { value }]) => [name, value]),
  );

export const step = stepOf;

export function evidenceOf(setup: Setup, rest: Partial<PullEvidence> = {}): PullEvidence {
  const environment = setup.staleEnvironment ?? variablesOf(setup);
  const node = { containerd: "1.7.24", systemd: "257", restart: step(null), environment, setup, outsideSettings: [] };
  return { ...node, pull: predictedPull({ ...node, ...rest }), ...rest };
}

/** Applies the likeliest remedy until the pull works. Causes are given as `CODE:LINE`. */
export function mend(setup: Setup, rest: Partial<PullEvidence> = {}) {
  const causes: string[] = [];
  const words: string[] = [];
  while (!evidenceOf(setup, rest).pull?.ok) {
    const [first] = diagnose(evidenceOf(setup, rest));
    if (!first?.remedy || causes.length > 5) return { causes: [...causes, "unmended"], words, setup };
    causes.push(first.line === null ? first.code : `${first.code}:${first.line}`);
    words.push(first.explanation, ...toldOf(setup, first.remedy));
    setup = first.remedy.setup;
  }
  return { causes, words, setup };
}

export const textOf = ({ files }: Setup, at = 0) => files.at(at)?.content.toString();

/** The instructions that a user would be given for a remedy. */
export function toldOf(setup, remedy) {
  const customer = { files: setup.files, outsideSettings: [] };
  return fixOf(setup, remedy, new Secrets({ customer, setup }, [remedy.setup])).instructions;
}
