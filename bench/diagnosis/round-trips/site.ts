import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Lab, Node, PullOptions, Registry, RegistryOptions, Step } from "../../../harness/lab/index.js";
import { RigError } from "../../../harness/support/errors.js";
import { inTemporaryFolder } from "../../rig/command.js";
import type { Machine } from "./machines.js";

export const proxy = "http://proxy.corp.test:3128";
export const inside = "registry.corp.internal:5000";
export const publicImage = "quay.io/acme/app:1";
export const insideImage = `${inside}/acme/app:1`;
export const addedCas = "/usr/local/share/ca-certificates";
/** The customer's account, at the proxy and at the registry. */
export const login = { user: "svc", password: "Walrus@Tusk" };

/** Eighty entries, of which none covers a host in the lab. */
export const noProxy = [
  ...["localhost", "127.0.0.1", ".svc", ".cluster.local", "10.96.0.0/12", "10.244.0.0/16"],
  ...Array.from({ length: 37 }, (_, index) => [`10.20.${index}.0/24`, `app${index}.dc1.corp.example`]).flat(),
].join(",");

/** The lines of an environment file for a proxy. `bypass` is added to the long `NO_PROXY`. */
export function proxyLines(url = proxy, ...bypass: string[]): string[] {
  return [`HTTP_PROXY=${url}`, `HTTPS_PROXY=${url}`, `NO_PROXY=${[noProxy, ...bypass].join(",")}`];
}

/** A customer's node and the network around it. */
export class Site {
  /** The CA that the customer would be handed on asking for it. */
  ca?: string;
  /** The account that the customer knows. */
  login = login;
  private readonly registries = new Map<string, RegistryOptions>();

  constructor(
    readonly lab: Lab,
    readonly node: Node,
    readonly machine: Machine,
    readonly image: string,
  ) {}

  /** Runs a line that must succeed, and gives its output. */
  async sh(line: string | string[]): Promise<string> {
    const { ok, stdout, stderr } = await this.node.run(line);
    if (!ok) throw new RigError(`On the customer's node, ${String(line)} failed: ${stderr}`);
    return stdout;
  }

  write(path: string, ...lines: string[]): Promise<void> {
    return this.node.write(path, `${lines.join("\n")}\n`);
  }

  async append(path: string, ...lines: string[]): Promise<void> {
    await this.sh(["sh", "-c", 'printf "%s\\n" "$@" >>"$0"', path, ...lines]);
  }

  async replace(path: string, old: string | RegExp, text: string): Promise<void> {
    const before = await this.node.read(path);
    const after = before.replace(old, () => text);
    if (after === before) throw new RigError(`${path} on the customer's node lacks ${old}.`);
    await this.node.write(path, after);
  }

  dropIn(name: string, ...lines: string[]): Promise<void> {
    const unit = this.machine.unit ?? this.machine.pullingUnit;
    return this.write(`/etc/systemd/system/${unit}.d/${name}`, "# Managed by Ansible.", "[Service]", ...lines);
  }

  /** Writes a sound drop-in file, `http-proxy.conf`. */
  useProxy(url = proxy, ...bypass: string[]): Promise<void> {
    const lines = proxyLines(url, ...bypass).map((line) => `Environment="${line.replaceAll("%", "%%")}"`);
    return this.dropIn("http-proxy.conf", ...lines);
  }

  /** Sets up a registry, or changes some options of one. */
  async registry(host: string, changes: RegistryOptions = {}): Promise<Registry> {
    const options = { ...this.registries.get(host), ...changes };
    this.registries.set(host, options);
    const registry = await this.lab.registry(host, options);
    if (options.tls === "private-ca") this.ca = registry.ca;
    return registry;
  }

  /** Starts the registries of this name, and replaces a flawed certificate. One that only `lab.registry` set up is retired. */
  async mendRegistry(name: string): Promise<void> {
    for (const [host, { tls }] of this.registries)
      if (host.split(":")[0] === name)
        await this.registry(host, { down: false, tls: tls === "expired" || tls === "wrong-name" ? "trusted" : tls });
  }

  insideRegistry(options: RegistryOptions = {}): Promise<Registry> {
    return this.registry(inside, { internal: true, ...options });
  }

  /** Publishes the row's image under a second name, with the same digest. */
  copyImageTo(reference: string): Promise<void> {
    return inTemporaryFolder(async (folder) => {
      const from = join(folder, "image.tar.gz");
      writeFileSync(from, await this.lab.archive(this.image));
      for (const name of [this.image, reference]) await this.lab.publish(name, { from });
    });
  }

  /** The proxy or the firewall starts to decrypt TLS. Gives its CA. */
  async intercept(by: "proxy" | "firewall"): Promise<string> {
    return (this.ca = await this.lab[by].intercept());
  }

  /** Whether the daemon started, which a broken one may not. */
  async restart(): Promise<boolean> {
    return !this.machine.unit || (await this.node.restart(this.machine.unit)).ok;
  }

  /** A real fix comes long after systemd's limit on starts has run out. */
  async forgetFailedStarts(): Promise<void> {
    await this.sh("systemctl reset-failed");
  }

  pull(options: PullOptions = {}, image = this.image): Promise<Step> {
    const { pullingUnit, pull } = this.machine;
    if (pullingUnit) return this.node.restart(pullingUnit);
    return this.node.pull(image, { ...pull, ...options, env: { ...pull?.env, ...options.env } });
  }
}
