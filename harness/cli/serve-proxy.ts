import { type Endpoint, formatEndpoint } from "../../proxy/address.js";
import { type ProxyOptions, type ProxyRecord, type RunningProxy, startProxy } from "../../proxy/index.js";
import { messageOf, UsageError } from "../support/errors.js";
import { oneLine } from "../evidence/log-text.js";
import { shellWords } from "../support/shell-words.js";
import { catchInterrupts } from "./interrupts.js";
import { listenAddress, type ProxyArguments, proxyConfig } from "./proxy-arguments.js";

/** Runs the proxy until a signal comes. Requests and the allow-list go to stdout, and notices to stderr. */
export async function serveProxy(options: ProxyArguments): Promise<void> {
  const address = listenAddress(options.listen);
  const asked = new Set<string>();
  const proxy = await listen({
    ...address,
    config: proxyConfig(options),
    observer: {
      decided(record) {
        if (options.learn && record.decision === "allowed") asked.add(formatEndpoint(record));
        printRequest(record, record.decision, record.decision === "malformed" ? record.rule : undefined);
      },
      ended(record) {
        if (record.error && (record.status ?? 0) >= 400)
          printRequest(record, "failed", `${record.status}: ${record.error}`);
      },
    },
  });
  await new Promise<void>((stop) => {
    catchInterrupts(stop);
    process.stdout.on("error", () => stop()); // The reader of a pipe has gone.
    announce({ ...address, port: proxy.port }, options);
  });
  await proxy.close();
  if (options.learn) printAllowList([...asked].sort());
}

async function listen(options: ProxyOptions): Promise<RunningProxy> {
  try {
    return await startProxy(options);
  } catch (error) {
    const advice: Record<string, string> = {
      EADDRINUSE: "the port is in use. Stop what listens there, or give --listen another port (0 takes a free one).",
      EACCES: "permission denied. Give --listen a port from 1024 up.",
      EADDRNOTAVAIL: "this machine has no such address. Give --listen one of its own, or only a port.",
    };
    const reason = advice[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new UsageError(`Cannot listen on ${formatEndpoint(options)}: ${reason}`);
  }
}

function announce(address: Endpoint, { allow, learn }: ProxyArguments): void {
  if (!address.host.startsWith("127.") && address.host !== "::1") {
    const reach = learn ? "any host, this machine's own loopback included" : "the allowed hosts";
    console.error(
      `Warning: ${address.host} is not loopback. Whoever can reach it can reach ${reach}, with no credentials.`,
    );
  }
  const policy = learn
    ? "Allowing everything. Press Ctrl-C for the allow-list."
    : allow
      ? `Allowing only ${oneLine(allow.join(", "))}. Press Ctrl-C to stop.`
      : "Denying everything: give --allow or --learn to let requests through.";
  console.error(`Listening on http://${formatEndpoint(address)}\n${policy}`);
}

function printRequest(record: ProxyRecord, outcome: string, detail?: string): void {
  const { client, method, host, path = "" } = record;
  const time = new Date().toTimeString().slice(0, 8);
  const words = [
    time,
    outcome.padEnd(9),
    client,
    method,
    host && formatEndpoint(record) + path,
    detail && `(${detail})`,
  ];
  console.log(oneLine(words.filter(Boolean).join(" ")));
}

function printAllowList(patterns: string[]): void {
  if (patterns.length === 0) {
    return console.error(
      "\nThe proxy received no request, so there is no allow-list. Set HTTPS_PROXY for the program that pulls.",
    );
  }
  const command = shellWords(["pullrig", "proxy", ...patterns.flatMap((pattern) => ["--allow", pattern])]);
  console.log(`\nAllow-list:\n${patterns.join("\n")}\n\nTo try it, add any --listen and --parent to:\n${command}`);
}
