import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

const block = randomBytes(1 << 20);
// Clients only count what they read, so they can all read into one buffer.
const scratch = Buffer.allocUnsafe(1 << 20);

/** Writes `total` bytes, or until the socket closes, as fast as it takes them. */
export function pour(socket: Socket, total = Infinity): void {
  if (total <= 0 || !socket.writable) return;
  const chunk = block.subarray(0, Math.min(total, block.length));
  socket.write(chunk, (error) => error ?? setImmediate(pour, socket, total - chunk.length));
}

export interface Tunnel {
  socket: Socket;
  /** Asks the origin for so many bytes, and waits for them all. `onBytes` may return false to pause the socket. */
  download(total: number, onBytes?: (bytes: number) => boolean | void): Promise<void>;
}

/** An origin on loopback, and clients that reach it through one proxy. */
export class Traffic {
  /** All that has reached either end. */
  bytes = 0;
  readonly #proxyPort: number;
  readonly #sockets = new Set<Socket>();
  readonly #origin = createServer({ noDelay: true }, (socket) => {
    // A client's first message is the number of bytes that it wants.
    this.#track(socket).once("data", (request) => pour(socket, Number(request.toString())));
    socket.on("data", (chunk) => (this.bytes += chunk.length));
  });

  private constructor(proxyPort: number) {
    this.#proxyPort = proxyPort;
  }

  static async through(proxyPort: number): Promise<Traffic> {
    const traffic = new Traffic(proxyPort);
    await once(traffic.#origin.listen(0, "127.0.0.1"), "listening");
    return traffic;
  }

  #track(socket: Socket): Socket {
    this.#sockets.add(socket);
    return socket.on("error", () => socket.destroy()).once("close", () => this.#sockets.delete(socket));
  }

  async open(): Promise<Tunnel> {
    let onRead: (bytes: number) => boolean | void;
    let onClose: (error: Error) => void;
    const onread = { buffer: scratch, callback: (bytes: number) => onRead(bytes) !== false };
    const socket = this.#track(connect({ host: "127.0.0.1", port: this.#proxyPort, noDelay: true, onread }));
    socket.once("close", () => onClose(new Error(`A tunnel closed early. ${socket.errored?.message ?? ""}`)));

    const authority = `127.0.0.1:${(this.#origin.address() as AddressInfo).port}`;
    socket.write(`CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n\r\n`);
    let head = "";
    await new Promise<void>((resolve, reject) => {
      onClose = reject;
      onRead = (bytes) => {
        head += scratch.toString("latin1", 0, bytes);
        if (head.includes("\r\n\r\n")) resolve();
      };
    });
    if (!/^HTTP\/1\.[01] 200 /.test(head)) throw new Error(`A tunnel was refused: ${head.split("\r")[0]}`);

    const download: Tunnel["download"] = (total, onBytes) =>
      new Promise((resolve, reject) => {
        onClose = reject;
        onRead = (bytes) => {
          this.bytes += bytes;
          if ((total -= bytes) === 0) resolve();
          return onBytes?.(bytes);
        };
        socket.write(String(total));
      });
    return { socket, download };
  }

  close(): void {
    for (const socket of this.#sockets) socket.destroy();
    this.#origin.close();
  }
}
