import { spawn } from "node:child_process";

// nft marks neither the end of an answer nor its status. So each line of commands is followed by a question whose answer
// is known, and errors come through the same pipe.
const lastQuestion = "describe ether saddr";
const lastAnswer = /^payload expression, datatype ether_addr .*\n/m;
const errorLine = /^(?:\S+: )?Error: /m;

/** Gives commands to one nft that stays running. There are several for each step, and a start costs many times more. */
export class Nft {
  private readonly process = spawn("sh", ["-c", "exec nft --numeric-protocol --interactive 2>&1"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  private readonly waiting: ((output: string) => void)[] = [];
  private unread = "";

  constructor() {
    this.process.stdout.setEncoding("utf8").on("data", (text: string) => this.receive(text));
    this.process.on("exit", () => {
      throw new Error(`nft has ended. ${this.unread}`);
    });
  }

  /** Applies all the commands or none, and gives their output. */
  run(commands: readonly string[]): Promise<string> {
    return new Promise((resolve, reject) => {
      this.waiting.push((output) => (errorLine.test(output) ? reject(new Error(`nft: ${output}`)) : resolve(output)));
      this.process.stdin.write(`${commands.join("; ")}\n${lastQuestion}\n`);
    });
  }

  private receive(text: string): void {
    const answers = (this.unread + text).split(lastAnswer);
    this.unread = answers.pop()!;
    for (const answer of answers) this.waiting.shift()?.(answer);
  }
}
