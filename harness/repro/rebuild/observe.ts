import { semver } from "../../support/libraries.js";
import { readEnviron } from "../../formats/environment-file.js";
import { runtimes } from "../../runtimes/index.js";
import { runtimeOf } from "../../diagnosis/runtimes/index.js";
import type { Step } from "../../evidence/results.js";
import type { Lab } from "../../lab/lab.js";
import type { Column } from "../../lab/columns.js";
import type { Registry } from "../../lab/registries.js";
import type { Rig } from "../../lab/rig.js";
import type { Node } from "../../node/node.js";
import type { Action } from "../actions.js";
import type { Observation } from "../../diagnosis/findings.js";
import type { Setup } from "../../diagnosis/setup.js";
import { actionsFor } from "./plan.js";

/** What earlier actions have given. `actionsFor` orders them so that each is there before it is used. */
interface Rebuilt {
  lab: Lab;
  unit: string;
  node: Node;
  image: string;
  signers: string[];
  clients: NonNullable<Registry["client"]>[];
  restart?: Step;
  environment?: Record<string, string>;
  pull?: Step;
}

type Performers = { [Name in Action["do"]]: (action: Action & { do: Name }, stage: Rebuilt) => unknown };

const performers: Performers = {
  "move-proxy": ({ to }, { lab }) => lab.proxy.moveTo(to),
  "proxy-tls": (_, { lab }) => lab.proxy.useTls(),
  "proxy-socks": (_, { lab }) => lab.proxy.useSocks(),
  "require-login": ({ login, scheme }, { lab }) => lab.proxy.requireLogin(login, { scheme }),
  "refuse-with": ({ refusal }, { lab }) => lab.proxy.refuseWith(refusal),
  allow: ({ patterns }, { lab }) => lab.proxy.allow(...patterns),
  deny: ({ patterns }, { lab }) => lab.proxy.deny(...patterns),
  "keep-signers": (_, stage) => (stage.signers = []),
  "keep-clients": (_, stage) => (stage.clients = []),
  intercept: async ({ by }, { lab, signers }) => signers.push(await lab[by].intercept()),
  unresolve: ({ name, answer }, { lab }) => lab.dns.set(name, answer, { for: "node" }),
  "resolve-to-ipv6": ({ name }, { lab }) => lab.dns.set(name, lab.addressOf(name, { ipv6: true }), { for: "node" }),
  async registry({ host, options }, { lab, signers, clients }) {
    const { ca, client } = await lab.registry(host, options);
    if (client) clients.push(client);
    if (options.tls === "private-ca") signers.push(ca);
  },
  site: ({ host, options }, { lab }) => lab.site(host, options),
  async publish({ image, pulled, platform }, stage) {
    const published = await stage.lab.publish(image, { platform });
    stage.image = pulled ?? published;
  },
  translate: ({ addresses }, { lab }) => lab.translate(addresses),
  boot: async ({ options }, stage) => (stage.node = await stage.lab.node(options)),
  write: ({ path, content }, { node }) => node.write(path, content),
  "write-ca": ({ path, of }, { node, lab, signers }) =>
    node.write(path, of === "signers" ? signers.join("\n") : lab.ca),
  "write-client": ({ path, part }, { node, clients }) => node.write(path, clients[0]![part]),
  run: ({ command }, { node }) => node.run(command),
  async restart(_, stage) {
    stage.restart = await stage.node.restart(stage.unit);
    if (stage.restart.ok) stage.environment = await stage.node.environment(stage.unit);
  },
  "warm-up": (_, { node, image }) => node.pull(image),
  pull: async ({ options, name }, stage) => (stage.pull = await stage.node.pull(name ?? stage.image, options)),
  sandbox: async (_, stage) => (stage.pull = await stage.node.sandbox({ imageOnly: true })),
  async "pull-in-unit"({ environmentIn, unit }, stage) {
    stage.pull = await stage.node.restart(unit ?? stage.unit);
    const saved = await stage.node.run(["cat", environmentIn]);
    if (!saved.ok) return;
    stage.environment = readEnviron(saved.stdout.split("\0"));
    // The unit did start, so the error is its program's. systemd only adds that it failed.
    const programsOwn = stage.pull.message.match(/^(?!systemd\[1\])[\w.-]+\[\d+\]: .*/gm);
    if (programsOwn) stage.pull = { ...stage.pull, message: programsOwn.join("\n") };
  },
};

async function programOf(node: Node, setup: Setup): Promise<Observation["program"]> {
  const { name, version: command } = runtimes[runtimeOf(setup).labRuntime];
  if (name === "containerd" || !command || setup.clusterCall) return undefined;
  return { name, version: semver().coerce((await node.run([...command])).stdout)?.version ?? "" };
}

/** Rebuilds a set-up on a fresh node, and pulls. */
export async function observe(
  rig: Rig,
  column: Column,
  setup: Setup,
  actions = actionsFor(setup),
): Promise<Observation> {
  const [{ containerd = "", systemd = "" }] = await Promise.all([rig.image(column.image), rig.start()]);
  return rig.withLab(column, async (lab) => {
    const stage = { lab, unit: setup.runtime.unit } as Rebuilt;
    for (const action of actions) {
      await (performers[action.do] as (action: Action, stage: Rebuilt) => unknown)(action, stage);
      if (action.do === "restart" && !stage.restart?.ok) break;
    }
    const { environment, pull, restart = pull! } = stage;
    return { containerd, program: await programOf(stage.node, setup), systemd, restart, environment, pull };
  });
}
