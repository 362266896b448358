import { type Command, Option } from "commander";
import { repeated } from "../arguments.js";
import { redact } from "../../formats/secrets/redactor.js";
import { logText } from "../../report/log-text.js";
import type { ProxyArguments } from "../proxy-arguments.js";

export function register(program: Command): void {
  program
    .command("proxy")
    .description("run the filtering proxy by itself, to see or limit the hosts that a real pull touches")
    .option("--listen <host:port>", "where to listen; a bare port is on 127.0.0.1", "127.0.0.1:3128")
    .option(
      "--allow <pattern>",
      "allow quay.io, *.quay.io, .quay.io or 10.0.0.0/8, with an optional :port; repeat for more",
      repeated,
    )
    .addOption(new Option("--learn", "allow everything, and print an allow-list on Ctrl-C").conflicts("allow"))
    .option("--parent <url>", "send everything on to this proxy: http[s]://[user:password@]host:port")
    // A misspelt option is quoted back, and may hold the parent's login.
    .configureOutput({
      outputError: (text, write) => write(logText(redact(text))),
    })
    .addHelpText(
      "after",
      "\nExamples:\n  pullrig proxy --listen 3128 --learn\n" +
        "  pullrig proxy --listen 3128 --allow .quay.io:443 --parent http://proxy.corp.test:3128",
    )
    .action(async (options: ProxyArguments) => {
      const { serveProxy } = await import("../serve-proxy.js");
      await serveProxy(options);
    });
}
