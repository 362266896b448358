import type { Command } from "commander";
import { repeated } from "./arguments.js";

export const nodeFilesHelp =
  "the node's files: an archive from `pullrig collect`, a sosreport, a folder, a Juju bundle, cloud-init user " +
  "data, pasted terminal output or single files";

/** The flags that describe a customer's case, which `explain` and `repro` share. Add a command's own flags first. */
export function addCaseOptions(command: Command): Command {
  return command
    .option("--image <ref>", "the image that fails to pull (default: the one in --log, or in `collect.sh --probe`)")
    .option(
      "--log <file>",
      "the customer's log, or - for standard input. A cause must fit its error (default: the journal in the archive)",
    )
    .option(
      "--runtime <name>",
      "containerd, docker, podman, cri-o, k3s, rke2 or microk8s (default: detected from the log and the files)",
    )
    .option(
      "--containerd <list>",
      "the containerd versions to try, separated by commas (default: the built-in one nearest to the customer's, or " +
        "all that could be theirs)",
    )
    .optionsGroup("The customer's network (default: inferred from the probe, the log and the files):")
    .option(
      "--egress <mode>",
      "what the firewall does with traffic that bypasses the proxy: drop, reject or open. With drop, a pull waits " +
        "for a real timeout of about 30 s (default: drop)",
    )
    .option(
      "--proxy <url>",
      "the proxy's correct address and credentials, as SCHEME://[USER:PASSWORD@]HOST:PORT with http, https or " +
        "socks5. It cannot be on loopback (default: the one that the files were meant to set)",
    )
    .option(
      "--internal <host>",
      "a registry inside the firewall, which nodes reach directly and the proxy refuses; repeat the flag for more",
      repeated,
    )
    .option("--intercept", "the proxy intercepts TLS, and signs with its own CA certificate")
    .option("--proxy-auth <scheme>", "the only authentication scheme that the proxy accepts: basic, ntlm or negotiate")
    .option("--decrypting-firewall", "the firewall lets direct traffic out, but intercepts its TLS")
    .option(
      "--air-gap",
      "there is no proxy, and no outside host can be reached; not with the flags that describe a proxy, or " +
        "--decrypting-firewall",
    )
    .option("--private-ca", "the registry's certificate is signed by a private CA")
    .option("--registry-login", "the registry requires credentials")
    .option("--plain-http", "the registry serves plain HTTP; not with --private-ca")
    .option(
      "--allow <pattern>",
      "the proxy allows only these hosts, written as for `pullrig proxy`; repeat the flag for more",
      repeated,
    )
    .option("--token-host <host>", "the host that issues the registry's tokens, such as auth.docker.io")
    .option("--cdn-host <host>", "the host to which the registry redirects layer downloads")
    .optionsGroup("The command that pulls:")
    .option(
      "--client <name>",
      "what pulls from containerd: cri (as the kubelet and crictl do), ctr or nerdctl (default: ctr if one of the " +
        "next three flags is given, else the one in the log, else cri)",
    )
    .option(
      "--ctr-flag <flag>",
      "a flag for the pull by ctr, nerdctl or podman, such as --ctr-flag=--local; repeat the flag for more",
      repeated,
    )
    .option(
      "--ctr-env <NAME=VALUE>",
      "an environment variable in that command's shell; repeat the flag for more",
      repeated,
    )
    .option(
      "--shell <kind>",
      "how that command is started: root reads no profile; login reads /etc/environment and the profile scripts; " +
        "sudo and 'sudo -E' are run from a login shell (default: inferred from the log, else root for ctr and login " +
        "for nerdctl and podman)",
    );
}
