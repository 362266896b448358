import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { pollFor } from "../../../support/deadline.js";
import type { Login } from "../../../../proxy/logins.js";

const startSeconds = 25;
const port = 1080;

/** One microsocks, on the gateway's loopback. If it dies the gateway ends too, as it does for Squid. */
export class Microsocks {
  private readonly host: string;
  private readonly child;
  private stopping = false;

  /** It dials from `proxyAddress`, which also makes its loopback address its own. */
  constructor(
    proxyAddress: string,
    readonly login: Login | undefined,
  ) {
    this.host = proxyAddress.replace(/^\d+/, "127");
    const loginOptions = login ? ["-u", login.user, "-P", login.password] : [];
    const options = ["-i", this.host, "-p", String(port), "-b", proxyAddress, ...loginOptions];
    this.child = spawn("microsocks", options, { stdio: "ignore" });
    this.child.on("error", (error) => this.died(error.message));
    this.child.on("exit", (status, signal) => this.died(signal ?? `status ${status}`));
  }

  dial(): Socket {
    return connect({ host: this.host, port, noDelay: true });
  }

  /** It prints nothing when it begins to listen. */
  async listening(): Promise<void> {
    await pollFor(startSeconds, "microsocks to accept connections", () => {
      const probe = this.dial();
      return once(probe, "connect").then(
        () => probe.destroy(),
        () => undefined,
      );
    });
  }

  async stop(): Promise<void> {
    this.stopping = true;
    this.child.kill("SIGKILL");
    await once(this.child, "exit");
  }

  private died(cause: string): void {
    if (!this.stopping) process.stderr.write(`microsocks failed: ${cause}\n`, () => process.exit(1));
  }
}
