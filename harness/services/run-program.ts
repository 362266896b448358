import { execFile } from "node:child_process";

/** Runs a program to its end and gives its output. A failure carries the program's own error text. */
export function runProgram(program: string, args: string[], input = ""): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { maxBuffer: 64 * 1024 ** 2 }, (error, stdout) =>
      error ? reject(new Error(error.message)) : resolve(stdout),
    );
    // The exit status tells of a program that stopped reading.
    child.stdin?.on("error", () => undefined).end(input);
  });
}
