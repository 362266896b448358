import { runtimeOf } from "../../diagnosis/runtimes/index.js";
import type { Reproduction } from "../outcome.js";

/** The options that could change the answer: not those in use, nor those that the log or the probe has settled. */
export function optionsToTry({ setup, outcomes, logged, verdict, customer }: Reproduction): string[] {
  if (verdict !== "works" && verdict !== "cannot-tell") return [];
  const { network, client, clientArgs, clientEnv, clientShell } = setup;
  const { proxy, internal, intercept, decryptingFirewall, allow, tokenHost, cdnHost, registries = {} } = network;
  const hasProxy = proxy.basis !== "placeholder";
  const states = Object.values(registries);
  // A log has picked the networks that give its error, or a probe has left one, and they were tried.
  const isOpen = !logged && !customer.probe && outcomes.length > 0;
  const isCommand = !["cri", "sandbox", "unit", "docker"].includes(client);
  const options: [couldMatter: boolean, words: string][] = [
    [isOpen, "--log FILE: the customer's log, whose error decides which networks are tried"],
    [
      proxy.basis !== "option" && outcomes.length > 0 && (isOpen || Boolean(logged?.kind.startsWith("proxy-"))),
      "--proxy URL: the real proxy and its credentials, if the files have them wrong",
    ],
    [
      isOpen && hasProxy && !proxy.loginScheme,
      "--proxy-auth SCHEME: the proxy requires basic, ntlm or negotiate authentication",
    ],
    [
      isOpen && hasProxy && internal.length === 0,
      "--internal HOST: a registry that nodes reach directly and the proxy refuses",
    ],
    [isOpen && hasProxy && !intercept, "--intercept: the proxy decrypts TLS"],
    [isOpen && hasProxy && !allow, "--allow HOST: the proxy has an allow-list"],
    [isOpen && Boolean(allow) && !tokenHost, "--token-host HOST: where the registry sends clients for a token"],
    [isOpen && Boolean(allow) && !cdnHost, "--cdn-host HOST: where the registry sends clients for layers"],
    [isOpen && !hasProxy && !decryptingFirewall, "--decrypting-firewall: the firewall decrypts TLS"],
    [
      isOpen && !states.some(({ tls, login }) => tls ?? login),
      "--private-ca, --plain-http or --registry-login: what the registry is like",
    ],
    [
      isOpen && client === "cri" && runtimeOf(setup).labRuntime === "containerd",
      "--client ctr or nerdctl: the pull was not the kubelet's",
    ],
    [isCommand && clientArgs.length === 0, `--ctr-flag FLAG: a flag that ${client} was given`],
    [
      isCommand && Object.keys(clientEnv).length === 0,
      `--ctr-env NAME=VALUE: an environment variable that ${client} had`,
    ],
    [isCommand && clientShell === "root", `--shell SHELL: ${client} ran in a login shell or under sudo`],
    [
      outcomes.length === 1 && runtimeOf(setup).labRuntime === "containerd",
      "--containerd LIST: other versions, or the customer's exact one",
    ],
  ];
  return options.filter(([couldMatter]) => couldMatter).map(([, words]) => words);
}
