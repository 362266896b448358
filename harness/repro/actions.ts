import type { NodeFile } from "../diagnosis/customer.js";
import { contentOf } from "../diagnosis/own-files.js";
import type { RefusalMode } from "../../proxy/config.js";
import type { NodeOptions } from "../lab/boot-node.js";
import type { RegistryOptions } from "../lab/registries.js";
import type { SiteOptions } from "../lab/sites.js";
import type { PullOptions } from "../node/pulls.js";
import type { Login } from "../../proxy/logins.js";

/**
 * One call of the scenario API, as data. A rebuild is a list of them, which `repro` both performs and prints as
 * repro.scenario.ts, so that the two cannot differ.
 */
export type Action =
  /** lab.proxy.moveTo, useTls, requireLogin, allow, deny */
  | { do: "move-proxy"; to: string }
  | { do: "proxy-tls" }
  | { do: "proxy-socks" }
  | { do: "require-login"; login: Login; scheme?: "ntlm" | "negotiate" }
  /** lab.proxy.refuseWith(refusal) */
  | { do: "refuse-with"; refusal: RefusalMode }
  | { do: "allow" | "deny"; patterns: string[] }
  /** const signers = [], which gets each CA that is not the lab's own */
  | { do: "keep-signers" }
  /** const clients = [], which gets the pair of each registry that requires a client certificate */
  | { do: "keep-clients" }
  /** lab.proxy.intercept() or lab.firewall.intercept() */
  | { do: "intercept"; by: "proxy" | "firewall" }
  /** lab.dns.set(name, answer, { for: "node" }) */
  | { do: "unresolve"; name: string; answer: "NXDOMAIN" | "SERVFAIL" }
  /** lab.dns.set(name, lab.addressOf(name, { ipv6: true }), { for: "node" }) */
  | { do: "resolve-to-ipv6"; name: string }
  /** lab.registry(host, options) */
  | { do: "registry"; host: string; options: RegistryOptions }
  /** lab.site(host, options) */
  | { do: "site"; host: string; options: SiteOptions }
  /** const image = await lab.publish(image). With `pulled`, that is the image to pull, whatever is published. */
  | { do: "publish"; image: string; pulled?: string; platform?: string }
  /** lab.translate(addresses) */
  | { do: "translate"; addresses: Record<string, string> }
  /** const node = await lab.node(options) */
  | { do: "boot"; options: NodeOptions }
  /** node.write(path, content). The content has been sanitized. */
  | { do: "write"; path: string; content: Buffer }
  /** node.write(path, ca), where the signers, or else lab.ca, stand for a customer's CA. */
  | { do: "write-ca"; path: string; of: "signers" | "lab" }
  /** node.write(path, client[part]), where the pair that the lab's registry accepts stands for the customer's. */
  | { do: "write-client"; path: string; part: "cert" | "key" }
  /** node.run(command), to prepare the node */
  | { do: "run"; command: string[] }
  /** node.restart() of the runtime's unit. If it fails, that is the outcome, and the rebuild ends. */
  | { do: "restart" }
  /** node.pull(image), whatever comes of it, so that the daemon reads the trust store */
  | { do: "warm-up" }
  /** The last action: node.pull(image, options), node.sandbox(), or node.start() of a unit that pulls as it starts */
  | { do: "pull"; options: PullOptions; name?: string }
  | { do: "sandbox" }
  /** The unit saves its variables at `environmentIn`, as `env -0` prints them, since its process does not last. */
  | { do: "pull-in-unit"; environmentIn: string; unit?: string };

export function writeAction({ path, content }: NodeFile): Action {
  return { do: "write", path, content };
}

export function writeLines(path: string, ...lines: string[]): Action {
  return { do: "write", path, content: contentOf(lines) };
}
