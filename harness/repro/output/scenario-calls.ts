import type { PullOptions } from "../../node/pulls.js";
import type { Action } from "../actions.js";
import { contentLiteral, literal } from "./literals.js";
import type { StandIns } from "../../formats/secrets/stand-ins.js";

function maskedOptions({ env, args, login, ...rest }: PullOptions, standIns: StandIns): PullOptions {
  const variables = Object.entries(env ?? {}).map(([name, value]) => [
    name,
    standIns.text(`${name}=${value}`).slice(name.length + 1),
  ]);
  // Only the flag before a word shows that the word is a login.
  const words = (args ?? []).map((word, index) =>
    /^(--user|-u)$/.test(args?.[index - 1] ?? "") ? standIns.text(`-u ${word}`).slice(3) : standIns.text(word),
  );
  return {
    ...rest,
    env: variables.length > 0 ? (Object.fromEntries(variables) as Record<string, string>) : undefined,
    args: words.length > 0 ? words : undefined,
    login: login && standIns.registryLogin(login),
  };
}

/** An action as a statement in a function of `lab` that returns the deciding step. */
export function statementFor(action: Action, runtime: string, standIns: StandIns): string {
  switch (action.do) {
    case "move-proxy":
      return `lab.proxy.moveTo(${literal(action.to)});`;
    case "proxy-tls":
      return "await lab.proxy.useTls();";
    case "proxy-socks":
      return "lab.proxy.useSocks();";
    case "require-login": {
      const { login, scheme } = action;
      return `lab.proxy.requireLogin(${literal(standIns.login(login))}${scheme ? `, ${literal({ scheme })}` : ""});`;
    }
    case "refuse-with":
      return `lab.proxy.refuseWith(${literal(action.refusal)});`;
    case "allow":
    case "deny":
      return `lab.proxy.${action.do}(${action.patterns.map(literal).join(", ")});`;
    case "keep-signers":
      return "const signers: string[] = [];";
    case "keep-clients":
      return "const clients: { cert: string; key: string }[] = [];";
    case "intercept":
      return `signers.push(await lab.${action.by}.intercept());`;
    case "unresolve":
      return `lab.dns.set(${literal(action.name)}, ${literal(action.answer)}, { for: "node" });`;
    case "resolve-to-ipv6":
      return `lab.dns.set(${literal(action.name)}, lab.addressOf(${literal(action.name)}, { ipv6: true }), { for: "node" });`;
    case "registry": {
      const { host, options } = action;
      const login = options.login && standIns.registryLogin(options.login);
      const call = `await lab.registry(${literal(host)}, ${literal({ ...options, login })})`;
      const isSigner = options.tls === "private-ca";
      if (!options.clientCertificate) return isSigner ? `signers.push((${call}).ca);` : `${call};`;
      const signing = isSigner ? "signers.push(registry.ca); " : "";
      return `{ const registry = ${call}; ${signing}clients.push(registry.client!); }`;
    }
    case "site":
      return `await lab.site(${literal(action.host)}, ${literal(action.options)});`;
    case "publish": {
      const { image, pulled, platform } = action;
      const call = `await lab.publish(${literal(image)}${platform ? `, ${literal({ platform })}` : ""})`;
      return pulled ? `${call};\n  const image = ${literal(pulled)};` : `const image = ${call};`;
    }
    case "translate":
      return `lab.translate(${literal(action.addresses)}); // No packet leaves the node for an outside address.`;
    case "boot":
      return `const node = await lab.node(${literal(action.options)});`;
    case "write":
      return `await node.write(${literal(action.path)}, ${contentLiteral(action.content, standIns)});`;
    case "write-ca":
      return `await node.write(${literal(action.path)}, ${action.of === "signers" ? 'signers.join("\\n")' : "lab.ca"});`;
    case "write-client":
      return `await node.write(${literal(action.path)}, clients[0]!.${action.part});`;
    case "run":
      return `await node.run(${literal(action.command)});`;
    case "restart":
      return `const start = await node.restart(${literal(runtime)});\n  if (!start.ok) return start;`;
    case "warm-up":
      return `void (await node.pull(image)).ok; // Whatever comes of it, ${runtime} has now read the trust store.`;
    case "pull": {
      const name = action.name === undefined ? "image" : literal(action.name);
      if (Object.keys(action.options).length === 0) return `return node.pull(${name});`;
      return `return node.pull(${name}, ${literal(maskedOptions(action.options, standIns))});`;
    }
    case "sandbox":
      return "return node.sandbox({ imageOnly: true });";
    case "pull-in-unit":
      return `return node.restart(${literal(action.unit ?? runtime)});`;
  }
}
