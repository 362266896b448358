import type { Step } from "../../../evidence/results.js";
import { routeOf, type TrafficEvent } from "../../../evidence/traffic.js";
import { parseReference } from "../../../formats/image-reference.js";
import type { FileRole } from "../../customer.js";
import type { Evidence } from "../../findings.js";
import { proxyFor } from "../../../formats/testing/go-proxy.js";
import { unitEnvironment } from "../../../formats/systemd/unit-environment.js";
import type { Network, Setup, SetupFile } from "../../setup.js";
import { diagnose, intendedProxy } from "../index.js";
import { containerdService as runtime } from "../../../runtimes/containerd/paths.js";
import { clientShellVariables } from "../../login-shell.js";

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
  const intended = intendedProxy({ runtime, files }, []);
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

export function step(failure: Step["failure"], ...events: Partial<TrafficEvent>[]): Step {
  const traffic = events.map(
    (event) =>
      ({
        seenBy: "proxy",
        from: "node",
        at: 0,
        host: "",
        port: 443,
        request: "SYN",
        answer: "",
        blocked: true,
        ...event,
      }) as TrafficEvent,
  );
  return {
    action: "",
    subject: "",
    node: "",
    ok: !failure,
    failure,
    route: routeOf(traffic),
    message: "",
    seconds: 0,
    traffic,
    settings: [],
    journal: "",
  };
}

/** Where the model says that a pull goes. The lab tests hold the rules to the real programs. */
function modelledPull({ image, network }: Setup, environment: Record<string, string>): Step {
  const { host, port } = parseReference(image);
  const { proxy, internal, allow, unresolved } = network;
  const choice = proxyFor(`https://${host}:${port}/v2/`, environment);
  if ("direct" in choice)
    return internal.includes(host) ? step(null) : step("connection-refused", { seenBy: "firewall", host, port });
  const { url } = choice;
  if (url.host !== proxy.host || url.port !== proxy.port || unresolved.includes(url.host))
    return step("proxy-unreachable");
  if (url.scheme !== (proxy.tls ? "https" : "http")) return step("proxy-not-tls");
  if (proxy.login && (url.user !== proxy.login.user || url.password !== proxy.login.password))
    return step("proxy-auth-required", { host, port, answer: "407" });
  return internal.includes(host) || (allow && !allow.includes(host))
    ? step("proxy-denied", { host, port, answer: "403" })
    : step(null);
}

export function evidenceOf(setup: Setup, rest: Partial<Evidence> = {}): Evidence {
  const { containerd = "1.7.24" } = rest;
  const environment = setup.staleEnvironment ?? variablesOf(setup);
  const shell = clientShellVariables(setup);
  const byCtr = setup.client === "ctr" && (containerd < "2" || setup.clientArgs.includes("--local"));
  const pull = modelledPull(setup, byCtr ? (setup.clientShell === "sudo" ? {} : shell) : environment);
  return { containerd, systemd: "257", restart: step(null), environment, pull, setup, outsideSettings: [], ...rest };
}

/** Applies the likeliest remedy until the pull works. Causes are given as `CODE:LINE`. */
export function mend(setup: Setup, rest: Partial<Evidence> = {}) {
  const causes: string[] = [];
  const words: string[] = [];
  while (!evidenceOf(setup, rest).pull?.ok) {
    const [first] = diagnose(evidenceOf(setup, rest));
    if (!first?.remedy || causes.length > 5) return { causes: [...causes, "unmended"], words, setup };
    causes.push(first.line === null ? first.code : `${first.code}:${first.line}`);
    words.push(first.explanation, ...first.remedy.instructions);
    setup = first.remedy.setup;
  }
  return { causes, words, setup };
}

export const textOf = ({ files }: Setup, at = 0) => files.at(at)?.content.toString();
