import type { RefusalMode } from "../../proxy/config.js";
import type { RegistryOptions } from "../lab/registries.js";
import type { PullOptions } from "../node/pulls.js";
import type { Egress, Login } from "../services/protocol.js";

/**
 * One call of the scenario API, as data. A rebuild is a list of them, which `repro` both performs and prints as
 * repro.scenario.ts, so that the two cannot differ.
 */
export type Action =
  /** lab.proxy.moveTo, useTls, requireLogin, allow, deny */
  | { do: "move-proxy"; to: string }
  | { do: "proxy-tls" }
  | { do: "require-login"; login: Login }
  /** lab.proxy.refuseWith(refusal) */
  | { do: "refuse-with"; refusal: RefusalMode }
  | { do: "allow" | "deny"; patterns: string[] }
  /** const ca = await lab.proxy.intercept() */
  | { do: "intercept" }
  /** lab.dns.set(name, "NXDOMAIN", { for: "node" }) */
  | { do: "unresolve"; name: string }
  /** lab.registry(host, options) */
  | { do: "registry"; host: string; options: RegistryOptions }
  /** const image = await lab.publish(image) */
  | { do: "publish"; image: string }
  /** lab.translate(addresses) */
  | { do: "translate"; addresses: Record<string, string> }
  /** const node = await lab.node({ egress }) */
  | { do: "boot"; egress: Egress }
  /** node.write(path, content). The content has been sanitized. */
  | { do: "write"; path: string; content: Buffer }
  /** node.write(path, ca), where the lab's CA stands for a customer's. `of` is the intercepting proxy's or else the lab's own, lab.ca. */
  | { do: "write-ca"; path: string; of: "proxy" | "lab" }
  /** node.trust(ca), with the intercepting proxy's */
  | { do: "trust-proxy" }
  /** node.run(["rm", path]) */
  | { do: "remove"; path: string }
  /** node.restart("containerd"). If it fails, that is the outcome, and the rebuild ends. */
  | { do: "restart" }
  /** node.pull(image), whatever comes of it, so that containerd reads the trust store */
  | { do: "warm-up" }
  /** The last action: node.pull(image, options) or node.sandbox() */
  | { do: "pull"; options: PullOptions }
  | { do: "sandbox" };
