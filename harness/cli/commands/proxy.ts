import { type Command, Option } from "commander";
import { repeated } from "../arguments.js";
import type { ProxyArguments } from "../proxy-arguments.js";

export function register(program: Command): void {
  program
    .command("proxy")
    .summary("run the filtering proxy by itself")
    .description(
      "Run pullrig's HTTP proxy on this machine, to see or limit the hosts that a real pull connects to. It prints " +
        "each request, and denies all of them unless you give --allow or --learn. It asks for no credentials.",
    )
    .option(
      "--listen <host:port>",
      "the IP address and port to listen on. A port alone is on 127.0.0.1, and port 0 picks a free one",
      "127.0.0.1:3128",
    )
    .option(
      "--allow <pattern>",
      "allow a host (quay.io), its subdomains (*.quay.io), both (.quay.io), an IP address or a CIDR (10.0.0.0/8), " +
        "each with an optional :port; repeat the flag for more",
      repeated,
    )
    .addOption(
      new Option(
        "--learn",
        "allow every request, and on Ctrl-C print the hosts that were requested as an allow-list; not with --allow",
      ).conflicts("allow"),
    )
    .option(
      "--parent <url>",
      "forward allowed requests to this upstream proxy, given as http[s]://[user:password@]host:port (default: connect directly)",
    )
    .addHelpText(
      "after",
      "\nThe exit status is 0 after Ctrl-C, and 2 for a wrong flag or a port in use.\n" +
        "\nExamples:\n  pullrig proxy --listen 3128 --learn\n" +
        "  pullrig proxy --allow .quay.io:443 --parent http://proxy.corp.test:3128",
    )
    .action(async (options: ProxyArguments) => {
      const { serveProxy } = await import("../serve-proxy.js");
      await serveProxy(options);
    });
}
