import { listed } from "../../evidence/listed.js";
import type { TrafficEvent } from "../../evidence/traffic.js";
import { pinOf } from "../pins.js";
import { sosMask } from "../../formats/secrets/mask.js";
import { hostOf, parseReference } from "../../formats/image-reference.js";
import type { Stated } from "../options.js";
import { hasSigner, madeUpLogin, type Network, type Setup } from "../setup.js";
import { namedMirrors } from "../mirrors.js";

function describeProxy({ proxy, allow, internal, intercept }: Network): (string | false)[] {
  const { host, port, login, basis, socks, tls } = proxy;
  if (basis === "placeholder") return ["The files name no proxy that a node could reach."];
  if (proxy.isWebServer) return [];
  const wants = login
    ? login === madeUpLogin || login.user === sosMask
      ? "credentials"
      : `the credentials of the user "${login.user}"`
    : "no credentials";
  const habits = [!allow && internal.length === 0 && "allows every host", !intercept && "does not intercept TLS"];
  return [
    basis === "files" &&
      `The proxy is at ${host}:${port}, as the files say. It speaks ${socks ? "SOCKS5" : tls ? "HTTPS" : "plain HTTP"} and requires ${wants}.`,
    habits.some(Boolean) && `The proxy ${habits.filter(Boolean).join(" and ")}.`,
  ];
}

function describeMirrors(setup: Setup): string | false {
  const { network, image } = setup;
  const settled = [
    parseReference(image).host,
    ...[...network.internal, ...Object.keys(network.registries ?? {})].map(hostOf),
  ];
  const mirrors = [...namedMirrors(setup).keys()].filter((mirror) => !settled.includes(hostOf(mirror)));
  return (
    mirrors.length > 0 &&
    `Each mirror has the image, and can be reached both directly and through the proxy: ${mirrors.join(", ")}.`
  );
}

function describeSigner({ network, files }: Setup): string | false {
  return (
    hasSigner(network) &&
    files.some(({ role }) => role === "certificate") &&
    !files.some(({ role, source }) => role === "certificate" && source === "the fix") &&
    "The CA certificate in the customer's files is the one that signed the server certificate that the node receives."
  );
}

const sentences = (lines: (string | false)[]): string[] => lines.filter((line) => typeof line === "string");

/** What was assumed of a set-up's network, beyond the options. */
export function describeNetwork(setup: Setup, stated: Pick<Stated, "egress">): string[] {
  return sentences([
    ...describeProxy(setup.network),
    !stated.egress && setup.network.egress === "drop" && "The firewall drops direct traffic.",
    describeMirrors(setup),
    describeSigner(setup),
  ]);
}

/** What the lab granted to a pull that worked, with no probe to show that the customer's network does so too. */
export function describeGrants(setup: Setup, traffic: readonly TrafficEvent[]): string[] {
  const { proxy, internal, registries = {} } = setup.network;
  const passed = traffic.filter(({ blocked }) => !blocked);
  const hostsAt = (place: TrafficEvent["seenBy"]): string[] => [
    ...new Set(passed.filter(({ seenBy }) => seenBy === place).map(({ host }) => host)),
  ];
  const [proxied, served] = [hostsAt("proxy"), hostsAt("registry")];
  const direct = served.filter((host) => !proxied.includes(host));
  const pins = [...direct, ...(proxied.length > 0 ? [proxy.host] : [])].flatMap((host) => {
    const pin = pinOf(setup, host);
    return pin ? `${host} is still at ${pin.address}, as /etc/hosts says.` : [];
  });
  const source = passed.findLast(({ request }) => request.includes("/manifests/"))?.host;
  const wantsLogin = Object.entries(registries).some(([name, { login }]) => login && hostOf(name) === source);
  const unstated = direct.filter((host) => !internal.map(hostOf).includes(host));
  return sentences([
    proxied.length > 0 &&
      `The proxy at ${proxy.host}:${proxy.port} is up${proxy.login ? ", accepts the credentials" : ""} and allows ${listed(proxied)}, and any host to which the registry redirects.`,
    unstated.length > 0 && `The node can reach ${listed(unstated)} directly.`,
    source !== undefined &&
      `${source} has the image, and ${wantsLogin ? "accepts the credentials" : "gives it to this node"}.`,
    ...pins,
    describeSigner(setup),
  ]);
}
