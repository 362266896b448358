// Squid runs with caching off, and its records differ from those of pullrig's proxy. A name that resolves to an address
// outside the cell may get a 403 in place of a 502. One request may cause several DNS lookups. Byte counts include
// Squid's own headers and error pages. An open request lacks the rule and the bytes uploaded, and for plain HTTP also
// the method and status.
import { chmod, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import pLimit from "p-limit";
import type { ProxyConfig, ProxyRecord } from "../../../../proxy/index.js";
import { pollFor, within } from "../../../support/deadline.js";
import { messageOf } from "../../../support/errors.js";
import type { GatewayProxy, GatewayProxyOptions } from "../gateway-proxy.js";
import { SquidLedger, askActiveRequests, parseAccessLog, parseActiveRequests } from "./account.js";
import { SquidProcess } from "./process.js";
import { loginsFile, schemesOffered, squidConf, type SquidFiles } from "./squid-conf.js";

const startSeconds = 25;

class Squid implements GatewayProxy {
  private readonly files: SquidFiles;
  private readonly account = new SquidLedger();
  // Squid's port is closed while it reloads, so the cache manager cannot be asked then.
  private readonly inTurn = pLimit(1);
  private process?: SquidProcess;
  private conf = "";
  private schemes: string[] = [];

  constructor(
    private readonly options: GatewayProxyOptions,
    private readonly folder: string,
  ) {
    this.files = { conf: `${folder}/squid.conf`, accessLog: `${folder}/access.log`, logins: `${folder}/logins` };
  }

  configure(config: ProxyConfig): Promise<void> {
    return this.inTurn(async () => {
      const conf = squidConf(this.options, config, this.files);
      await writeFile(this.files.logins, loginsFile(config));
      if (conf === this.conf) return;
      this.conf = conf;
      this.schemes = schemesOffered(config, this.options.windowsSchemes());
      await writeFile(this.files.conf, conf);
      this.process?.reload();
      await this.run();
    });
  }

  records(): Promise<ProxyRecord[]> {
    return this.inTurn(async () => {
      // In this order, a request that ends meanwhile is seen twice and not missed.
      const open = parseActiveRequests(await askActiveRequests(this.options.host, this.options.port));
      const ended = parseAccessLog(await readFile(this.files.accessLog, "utf8"));
      return this.account.update([...open, ...ended], Date.now()).map((record) => this.withSchemes(record));
    });
  }

  faultHits(): Record<string, number> {
    return {};
  }

  /** Only Squid's end closes its tunnels. It logs none of them then, so they are put on record first. */
  async resetConnections(): Promise<void> {
    await this.records();
    await this.inTurn(async () => {
      await this.process?.stop();
      this.process = undefined;
      await this.run();
    });
  }

  close(): Promise<void> {
    return this.inTurn(async () => {
      await this.process?.stop();
      await rm(this.folder, { recursive: true });
    });
  }

  /** A client that knows only Basic does not say what it was offered. */
  private withSchemes(record: ProxyRecord): ProxyRecord {
    if (record.decision !== "unauthenticated" || this.schemes.includes("basic")) return record;
    return { ...record, rule: `Squid offers only ${this.schemes.join(" and ")} logins` };
  }

  /** Starts Squid unless it is running, and waits until it listens. */
  private async run(): Promise<void> {
    const squid = (this.process ??= new SquidProcess(basename(this.folder), this.files.conf));
    await this.listening(squid).catch((error: unknown) => {
      squid.died(messageOf(error));
      throw error;
    });
  }

  private async listening(squid: SquidProcess): Promise<void> {
    const { host, port } = this.options;
    await within(startSeconds, "Squid to accept connections", squid.accepting());
    // It says so just before it listens.
    await pollFor(startSeconds, "Squid's cache manager", () => askActiveRequests(host, port).catch(() => undefined));
  }
}

export async function startSquid(options: GatewayProxyOptions): Promise<GatewayProxy> {
  const folder = await mkdtemp("/tmp/squid");
  // Squid gives up root before it makes its log.
  await chmod(folder, 0o777);
  const squid = new Squid(options, folder);
  await squid.configure(options.config);
  return squid;
}
