// A customer who does what the steps say and nothing else, and who knows only the real CA and login.
import { caFileName, type FixStep } from "../../../harness/diagnosis/fix/step.js";
import type { PullOptions } from "../../../harness/lab/index.js";
import { applyDiff } from "./apply-diff.js";
import type { Site } from "./site.js";

export interface Fix {
  diff: string;
  steps?: FixStep[];
}

type StepTo<Action> = Extract<FixStep, { do: Action }>;

const realClients = ["cri", "ctr", "docker", "podman"] as const;
const folder = "/root/pullrig-repro";

/** Gives the reason why the commands did not do the step, if they did not. */
async function runCommands(site: Site, { commands }: FixStep, typed: string[] = []): Promise<string | undefined> {
  if (commands.length === 0) return "It has no command.";
  await site.write(`${folder}/typed`, ...typed);
  const { realRestart, unit } = site.machine;
  const line = commands
    .map((command) => (command === realRestart ? `systemctl restart ${unit}` : command))
    .join(" && ");
  const { ok, stderr } = await site.node.run(`exec <typed; ${line}`, { cwd: folder });
  return ok ? undefined : stderr;
}

/** An owner grants what is asked, but cannot bring back a host that is gone. */
async function ask(site: Site, { owner, host }: StepTo<"ask">): Promise<void> {
  const name = host.replace(/:\d+$/, "");
  if (owner === "proxy") site.lab.proxy.allow(host);
  if (owner === "firewall") site.lab.firewall.set(name, "open");
  if (owner === "dns") site.lab.dns.reset(name);
  if (owner === "registry") await site.mendRegistry(name);
}

async function installCntlm(site: Site, { proxy, listen }: StepTo<"install-cntlm">): Promise<void> {
  const account = [`Username ${site.login.user}`, "Domain CORP", `Password ${site.login.password}`, "Auth NTLM"];
  await site.write("/etc/cntlm.conf", ...account, `Proxy ${proxy}`, `Listen ${listen}`);
  await site.sh("cntlm -c /etc/cntlm.conf");
  await site.node.waitFor("cntlm to listen", `ss -Hltn src ${listen} | grep -q .`);
}

async function take(site: Site, step: FixStep, diff: string): Promise<string | void> {
  const { user, password } = site.login;
  switch (step.do) {
    case "ask":
      return ask(site, step);
    case "install-cntlm":
      return installCntlm(site, step);
    case "apply-diff":
      return applyDiff(site.node, diff);
    case "edit": {
      const known = { user, password, "basic-login": Buffer.from(`${user}:${password}`).toString("base64") };
      return runCommands(
        site,
        step,
        step.asks.map((asked) => known[asked]),
      );
    }
    case "save-ca":
      if (site.ca === undefined) return "The site has no CA of its own.";
      await site.node.write(`${folder}/${caFileName}`, site.ca);
      return runCommands(site, step);
    // Every pull has a new shell, and comes last.
    case "log-in-again":
    case "pull":
      return;
    default:
      return runCommands(site, step);
  }
}

async function pullOptions(site: Site, step: StepTo<"pull">): Promise<PullOptions> {
  const as = step.shell;
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(step.variables)) {
    const [, inherited, rest = ""] = /^(?:\$(\w+))?(.*)$/s.exec(value)!;
    const start = inherited ? (await site.node.run(["printenv", inherited], { as })).stdout.trimEnd() : "";
    env[name] = start + rest.replace("***", encodeURIComponent(site.login.password));
  }
  // A stand-in has only the client that plays it.
  const { pull } = site.machine;
  const client = pull ? pull.client : realClients.find((name) => name === step.client);
  return { client, as, env, args: step.args, login: step.login ? site.login : undefined };
}

/** Takes the steps, and pulls. Gives what went wrong, unless the node is cured. */
export async function carryOut(site: Site, { steps = [], diff }: Fix): Promise<string | undefined> {
  await site.forgetFailedStarts();
  for (const step of steps) {
    const complaint = await take(site, step, diff);
    if (complaint !== undefined) return `The step "${step.words}" failed: ${complaint}`;
  }
  const told = steps.findLast((step) => step.do === "pull");
  const pull = await site.pull(told && (await pullOptions(site, told)), told?.image);
  return pull.ok ? undefined : `${pull.failure}: ${pull.message}`;
}
