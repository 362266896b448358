import type { Command } from "commander";
import type { ReproFlags } from "../../diagnosis/options.js";
import { repeated, versionFormsHelp } from "../arguments.js";

export function register(program: Command): void {
  program
    .command("repro")
    .summary("find and fix a failed pull from a node's files")
    .description(
      "Rebuild a customer's node from its configuration files, reproduce its failed image pull, name the cause, and " +
        "test a fix on a fresh node.",
    )
    .argument(
      "<path...>",
      "the node's files: an archive from `pullrig collect`, a sosreport, a folder, a Juju bundle, cloud-init user " +
        "data, pasted terminal output or single files",
    )
    .option("--image <ref>", "the image that fails to pull (default: the one in --log, or in `collect.sh --probe`)")
    .option(
      "--log <file>",
      "the customer's log. Its error decides which networks are tried, and the reproduced failure must match it",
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
    .option("--out <folder>", "the folder for repro.json, fix.diff, repro.scenario.ts and report.html", "pullrig-repro")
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
    )
    .addHelpText(
      "after",
      `${versionFormsHelp}

Exit status:
  0  The pull works, and no log, journal or probe says otherwise.
  1  The verdict is proved, reproduced, diagnosed or ambiguous.
  2  A flag or an input is wrong. The last answer in --out is kept.
  3  There was a rig error, which is a failure of pullrig's own lab and says
     nothing about the customer's node.
  4  The verdict is cannot-tell. The answer says what to get from the node.

Examples:
  pullrig repro customer.tar.gz --image quay.io/acme/app:1
  pullrig repro bundle.yaml model-config.txt --log kubelet.log`,
    )
    .action(async (paths: string[], flags: ReproFlags) => {
      const { runRepro } = await import("../run-repro.js");
      process.exitCode = await runRepro(paths, flags);
    });
}
