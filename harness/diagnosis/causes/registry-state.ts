// The causes that lie with the registry: the node's files are sound, or do not know what kind it is.
import { isPublicRegistry } from "../read/log/index.js";
import { hostOf, meansNodeItself } from "../../formats/image-reference.js";
import type { Diagnosis } from "../findings.js";
import { pinOf } from "../pins.js";
import { withRegistryState, type RegistryState, type Setup } from "../setup.js";
import type { CauseCheck, PullAnalysis, RuntimeDiagnosis } from "../analysis/analysis.js";
import { blame } from "../analysis/blame.js";

type RegistryCheck = (analysis: PullAnalysis, name: string, state: RegistryState) => Diagnosis | undefined;

function withState(setup: Setup, name: string, change: RegistryState): Setup {
  return { ...setup, network: withRegistryState(setup.network, name, change) };
}

const down: RegistryCheck = ({ setup, failure, image }, name, state) => {
  if (!state.down || (failure !== "connection-refused" && failure !== "proxy-bad-gateway")) return undefined;
  const what = name === image.registry ? "the registry" : "the mirror";
  if (meansNodeItself(image.host) && name === image.registry) {
    const explanation = `Nothing listens at ${name}, which is the node itself. That address does not lead to the machine that hosts the node, or to a pod or a service.`;
    return blame("registry-on-node", undefined, explanation);
  }
  if (state.otherPort) {
    const explanation = `Nothing listens on the port of ${what} ${name}. Use the port that it really listens on. If it runs in a container, that is the container's own port, not the published one.`;
    return blame("registry-port", undefined, explanation);
  }
  const orPlain = name.includes(":") ? "" : " A registry that serves only plain HTTP, on port 80, looks the same.";
  const pin = pinOf(setup, hostOf(name));
  const moved = pin
    ? ` This line pins it to ${pin.address}. If it has moved, the line is the cause: correct it or remove it.`
    : "";
  const retired =
    name === image.registry
      ? ""
      : " If the mirror is retired, replace it in the node's files, or remove it and give the node a way to the registry.";
  const explanation = `Nothing listens on the port of ${what} ${name}: it is down, or its port is closed.${moved}${retired}${orPlain}`;
  return blame("registry-down", pin, explanation, withState(setup, name, { down: false }));
};

const badCertificate: RegistryCheck = ({ setup, failure }, name, { tls }) => {
  const sound = withState(setup, name, { tls: "trusted" });
  if (tls === "expired" && failure === "expired-certificate") {
    const explanation = `The certificate of ${name} has expired.`;
    return blame("certificate-expired", undefined, explanation, sound);
  }
  if (tls !== "wrong-name" || failure !== "wrong-name-certificate") return undefined;
  return blame(
    "certificate-name",
    undefined,
    `The certificate of ${name} does not have that host among its subject alternative names. Trusting its CA does not fix that.`,
    sound,
    "Or else pull by a hostname that the certificate lists. The node must also trust its CA, which this error does not reveal.",
  );
};

const plainHttp: RegistryCheck = (analysis, name, { tls }) => {
  const { failure, runtime, setup } = analysis;
  // With no port in its name, it listens on 80 and not on 443.
  if (tls !== "none" || (failure !== "registry-not-tls" && (failure !== "connection-refused" || name.includes(":"))))
    return undefined;
  const explanation = `${name} speaks plain HTTP, and nothing tells ${setup.runtime.name} so. It tries only HTTPS.`;
  return {
    ...blame("registry-plain-http", undefined, explanation),
    remedy: runtime.remedies.allowPlainHttp(analysis, name),
  };
};

const login: RegistryCheck = (analysis, name, state) => {
  const { failure, runtime, setup } = analysis;
  if (!state.login || failure !== "registry-unauthorized") return undefined;
  if (state.refusesLogin) {
    const explanation = `${name} rejects the credentials that are sent, which are wrong or have expired. Even a public image then fails. Log in again or renew the pull secret, or for a public image log out or remove the credentials.`;
    return blame("registry-login-refused", undefined, explanation);
  }
  // No pull secret reaches a pause image, so each runtime has its own rule for that.
  if (setup.client === "sandbox") return undefined;
  const withLogin = setup.files.find(
    ({ content }) => content.includes(name) && /\b(password|auth) *[:=]/.test(`${content}`),
  );
  const noneWasSent = analysis.evidence.pull?.message.includes("no basic auth credentials");
  if (withLogin && setup.client === "cri" && !noneWasSent) {
    const explanation = `${name} requires credentials, and this file has some. So they are wrong, have expired or give no access to this repository, or this release of ${setup.runtime.name} does not send them.`;
    return blame("registry-login-refused", { file: withLogin }, explanation);
  }
  const unused =
    withLogin && noneWasSent
      ? ` The credentials in ${withLogin.path} are not sent, because they are not listed under exactly that hostname.`
      : "";
  const refusal = isPublicRegistry(hostOf(name))
    ? `Either ${setup.image} does not exist, or it is private and the pull has no credentials that ${name} accepts. This registry answers both alike, so check the name first.`
    : `${name} requires credentials, and the pull has none that it accepts.`;
  return {
    ...blame("registry-login", undefined, refusal + unused),
    remedy: runtime.remedies.giveLogin(analysis, name, state.login),
  };
};

/** Docker and podman take a login from their own `login` command, so no file of the node changes. */
export const logInWithClient: RuntimeDiagnosis["remedies"]["giveLogin"] = ({ setup }, _registry, clientLogin) => ({
  setup: { ...setup, clientLogin },
});

const lacksImage: RegistryCheck = ({ failure, setup, traffic }, name, state) => {
  if (!state.lacksImage || failure !== "not-found") return undefined;
  const asked = traffic.filter(({ seenBy }) => seenBy === "registry").map(({ host }) => host);
  if (asked[0] && !asked.includes(hostOf(name))) {
    const explanation = `The node's files send this pull to ${asked[0]} in place of ${name}, and never try ${name} itself. ${asked[0]} answers that it lacks the image. Push it there, or list that host as a mirror, so that the pull falls back to the registry.`;
    return blame("image-not-found", undefined, explanation);
  }
  const explanation = `The pull reaches ${name}, which answers that it has no ${setup.image}. Check the name and the tag, and that the image was pushed there.`;
  return blame("image-not-found", undefined, explanation);
};

export const registryState: CauseCheck = (analysis) =>
  Object.entries(analysis.setup.network.registries ?? {})
    .flatMap(([name, state]) =>
      [down, badCertificate, plainHttp, login, lacksImage].map((check) => check(analysis, name, state)),
    )
    .find(Boolean);
