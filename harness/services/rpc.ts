import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { createBirpc, type BirpcReturn } from "birpc";

function keepErrorMessages(_key: string, value: unknown): unknown {
  return value instanceof Error ? { message: value.message } : value;
}

/** birpc carries a thrown error in `e`. */
function parseMessage(line: string): unknown {
  const message = JSON.parse(line) as { e?: { message: string } };
  return message.e ? { ...message, e: new Error(message.e.message) } : message;
}

/** Calls in both directions, as one JSON text a line. Deadlines are the caller's business. */
export function connectRpc<Remote extends object>(
  local: object,
  input: Readable,
  output: Writable,
): BirpcReturn<Remote, object> {
  return createBirpc<Remote, object>(local, {
    post: (line: string) => void output.write(`${line}\n`),
    on: (receive) => void createInterface({ input }).on("line", receive),
    serialize: (message) => JSON.stringify(message, keepErrorMessages),
    deserialize: parseMessage,
    timeout: -1,
  });
}

/** Answers the harness on the standard streams. They close when it is gone, even by kill -9, and so do we. */
export function serveHarness(functions: object): void {
  connectRpc(functions, process.stdin, process.stdout);
  process.stdin.on("end", () => process.exit(0));
}
