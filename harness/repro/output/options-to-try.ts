import type { Reproduction } from "../findings.js";

/** The options that describe a network or a client, but for those in use. */
export function optionsToTry({ setup, findings, logged }: Reproduction): string[] {
  const { network, client, clientArgs, clientEnv, clientShell } = setup;
  const options: [isUsed: boolean, words: string][] = [
    [network.proxy.basis === "option", "--proxy URL: the true proxy and login, if the files have them wrong"],
    [network.internal.length > 0, "--internal HOST: a registry that nodes reach directly and the proxy refuses"],
    [network.intercept, "--intercept: the proxy decrypts TLS"],
    [network.allow !== undefined, "--allow HOST: the proxy has an allow-list"],
    [network.tokenHost !== undefined, "--token-host HOST: with --allow, where the registry sends clients for a token"],
    [network.cdnHost !== undefined, "--cdn-host HOST: with --allow, where the registry sends clients for layers"],
    [client === "ctr", "--client ctr: the pull was made by ctr, not by the kubelet"],
    [clientArgs.length > 0, "--ctr-flag FLAG: a flag that ctr was given"],
    [Object.keys(clientEnv).length > 0, "--ctr-env NAME=VALUE: a variable that ctr had"],
    [clientShell !== "root", "--shell SHELL: ctr ran in a login shell or under sudo"],
    [findings.length > 1, "--containerd LIST: other versions, or the customer's exact one"],
    [logged !== undefined, "--log FILE: the customer's log, whose error suggests the network"],
  ];
  return options.filter(([isUsed]) => !isUsed).map(([, words]) => words);
}
