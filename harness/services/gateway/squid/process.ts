import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readdir, rm } from "node:fs/promises";
import { createInterface } from "node:readline";

const linesKept = 8;

/** One Squid in the foreground. If it dies the gateway ends too, or its death would pass for a proxy that is down. */
export class SquidProcess {
  private readonly events = new EventEmitter();
  private readonly child;
  private lastLines: string[] = [];
  private stopping = false;

  /** `name` keeps its shared memory apart from that of other Squids. */
  constructor(
    private readonly name: string,
    confPath: string,
  ) {
    this.child = spawn("squid", ["-N", "-d", "1", "-n", name, "-f", confPath], { stdio: ["ignore", "ignore", "pipe"] });
    createInterface({ input: this.child.stderr }).on("line", (line) => {
      this.lastLines = [...this.lastLines, line].slice(-linesKept);
      if (line.includes("Accepting HTTP Socket connections")) this.events.emit("accepting");
    });
    this.child.on("error", (error) => this.died(error.message));
    this.child.on("close", (status, signal) => this.died(signal ?? `status ${status}`));
  }

  /** Squid opens its port once it has read its configuration, and again after each reload. */
  async accepting(): Promise<void> {
    await once(this.events, "accepting");
  }

  reload(): void {
    this.child.kill("SIGHUP");
  }

  /** A clean shutdown takes seconds, and there is nothing to save. */
  async stop(): Promise<void> {
    this.stopping = true;
    this.child.kill("SIGKILL");
    await once(this.child, "exit");
    const segments = (await readdir("/dev/shm")).filter((file) => file.startsWith(`${this.name}-`));
    await Promise.all(segments.map((file) => rm(`/dev/shm/${file}`)));
  }

  died(cause: string): void {
    if (this.stopping) return;
    process.stderr.write(`${this.lastLines.join("\n")}\nSquid failed: ${cause}\n`, () => process.exit(1));
  }
}
