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

/** What was assumed of a set-up's network, beyond the options. */
export function describeNetwork(setup: Setup, stated: Pick<Stated, "egress">): string[] {
  const { network, files, image } = setup;
  const registries = network.registries ?? {};
  const settled = [parseReference(image).host, ...[...network.internal, ...Object.keys(registries)].map(hostOf)];
  const mirrors = [...namedMirrors(setup).keys()].filter((mirror) => !settled.includes(hostOf(mirror)));
  const lines = [
    ...describeProxy(network),
    !stated.egress && network.egress === "drop" && "The firewall drops direct traffic.",
    mirrors.length > 0 &&
      `Each mirror has the image, and can be reached both directly and through the proxy: ${mirrors.join(", ")}.`,
    hasSigner(network) &&
      files.some(({ role }) => role === "certificate") &&
      "The CA certificate in the customer's files is the one that signed the server certificate that the node receives.",
  ];
  return lines.filter((line) => typeof line === "string");
}
