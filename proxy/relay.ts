// All of the proxy's buffer handling. A plain socket allocates for every read and takes 64 KiB at most.
// One from connectForRelay() reads into reused buffers, and writes from them without a copy. Node offers such buffers
// only on sockets that it opens itself, so an upload goes through an ordinary pipe.
import { connect, type Socket, type TcpNetConnectOpts } from "node:net";

const OWN_BYTES = 64 * 1024;
const POOLED_BYTES = 512 * 1024;
const POOL_SIZE = 48;

const spare: Buffer[] = [];
let pooled = 0;
const readers = new WeakMap<Socket, SocketReader>();

function borrow(): Buffer | undefined {
  if (spare.length > 0 || pooled === POOL_SIZE) return spare.pop();
  pooled++;
  return Buffer.allocUnsafeSlow(POOLED_BYTES);
}

function giveBack(buffer: Buffer): void {
  if (buffer.length === POOLED_BYTES) spare.push(buffer);
}

/**
 * Reads one socket. It waits on a small buffer of its own, and borrows a large one only while reads come full and
 * writes leave at once. So idle and stalled tunnels stay small, and an empty pool costs speed but stops no one.
 */
class SocketReader {
  readonly socket: Socket;
  sink?: { to: Socket; count: (bytes: number) => void };
  readonly #own: Buffer = Buffer.allocUnsafeSlow(OWN_BYTES);
  #next = this.#own;

  constructor(options: TcpNetConnectOpts) {
    const onread = { buffer: () => this.#next, callback: (bytes: number) => this.#received(bytes) };
    this.socket = connect({ ...options, onread }).once("close", () => giveBack(this.#next));
  }

  /** Returns whether to go on reading. */
  #received(bytes: number): boolean {
    const buffer = this.#next;
    const chunk = buffer.subarray(0, bytes);
    if (!this.sink) return this.socket.push(Buffer.from(chunk));
    const { to, count } = this.sink;
    if (!to.writable) return false;
    count(bytes);

    let queued = false;
    to.write(chunk, () => {
      if (!queued) return;
      giveBack(buffer);
      this.socket.resume();
    });
    // A queued write still points into the buffer, so nothing may be read into that until the callback.
    queued = to.writableLength > 0;

    if (queued || bytes < buffer.length) {
      this.#next = this.#own;
      if (!queued) giveBack(buffer);
    } else if (buffer === this.#own) this.#next = borrow() ?? this.#own;
    return !queued;
  }
}

/** Like connect(). The socket is an ordinary stream, unless and until relay() reads it. */
export function connectForRelay(options: TcpNetConnectOpts): Socket {
  const reader = new SocketReader(options);
  readers.set(reader.socket, reader);
  return reader.socket;
}

/** Carries one direction, with backpressure. A half-close is passed on while the other direction stays open. */
export function relay(from: Socket, to: Socket, count: (bytes: number) => void): void {
  const reader = readers.get(from);
  from.once("close", () => to.destroySoon());
  // Only dialled sockets can have a reader: Node gives accepted ones no `onread`.
  if (!reader) return void from.on("data", (chunk: Buffer) => count(chunk.length)).pipe(to);

  for (let early: Buffer | null; (early = from.read() as Buffer | null);) {
    count(early.length);
    to.write(early);
  }
  reader.sink = { to, count };
  if (from.readableEnded) to.end();
  else from.once("end", () => to.end()).resume();
}
