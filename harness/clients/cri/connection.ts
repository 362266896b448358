import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Client, ServiceError, status } from "@grpc/grpc-js";
import { grpc } from "../../support/libraries.js";
import { pollFor } from "../../support/deadline.js";
import { commandSeconds, type Machine } from "../../node/machine.js";
import { criServices, decodeResponse, encodeRequest, type CriMethod, type CriResponses } from "./messages.js";

/** What the runtime, or the way to its socket, answered in place of a result. */
export class CriRefusal extends Error {
  constructor(
    readonly code: status,
    message: string,
  ) {
    super(message);
  }
}

/** gRPC to a node's runtime. grpc-js dials only addresses, so a private local socket leads to socat on the node. */
export class CriConnection {
  private api = "v1";
  private relayOutput = Promise.resolve("");
  private readonly sockets: Socket[] = [];
  private readonly client: Client;
  private readonly listener = createServer((socket) => {
    const relay = this.machine.spawn(["socat", "-", `UNIX-CONNECT:${this.socketOnNode}`]);
    this.relayOutput = text(relay.stderr);
    this.sockets.push(socket);
    socket.on("error", () => undefined).on("close", () => relay.stdin.end());
    socket.pipe(relay.stdin);
    relay.stdout.pipe(socket);
    // At once, so that even kill -9 leaves nothing behind.
    void this.stopListening();
  });

  private constructor(
    private readonly machine: Machine,
    private readonly socketOnNode: string,
    private readonly folder: string,
  ) {
    const options = { "grpc.enable_http_proxy": 0, "grpc.enable_channelz": 0, "grpc.enable_retries": 0 };
    const { Client, credentials } = grpc();
    this.client = new Client(`unix:${join(folder, "cri")}`, credentials.createInsecure(), options);
  }

  static async use<T>(machine: Machine, work: (cri: CriConnection) => Promise<T>): Promise<T> {
    const { socket } = machine.runtimePart("cri", "A call by CRI");
    const cri = new CriConnection(machine, socket, await mkdtemp(join(tmpdir(), "pullrig-")));
    try {
      await machine.watchdog.wait(
        30,
        "a local socket",
        once(cri.listener.listen(join(cri.folder, "cri")), "listening"),
      );
      await cri.negotiate();
      return await work(cri);
    } finally {
      cri.client.close();
      // The client lets an open call finish, and a node that has been removed never answers it.
      for (const socket of cri.sockets) socket.destroy();
      await cri.stopListening();
    }
  }

  async call<Method extends CriMethod>(
    method: Method,
    request: object,
    timeoutMs?: number,
  ): Promise<CriResponses[Method]> {
    const answer = new Promise<CriResponses[Method] | ServiceError>((resolve) => {
      this.client.makeUnaryRequest(
        `/runtime.${this.api}.${criServices[method]}/${method}`,
        (message: object) => encodeRequest(method, message),
        (bytes) => decodeResponse(method, bytes),
        request,
        { deadline: timeoutMs === undefined ? Infinity : Date.now() + timeoutMs },
        (error, response) => resolve(error ?? (response as CriResponses[Method])),
      );
    });
    const seconds = commandSeconds + (timeoutMs ?? 0) / 1000;
    const response = await this.machine.watchdog.wait(
      seconds,
      `${this.machine.runtime.name} to answer ${method}`,
      answer,
    );
    if (!(response instanceof Error)) return response;
    throw new CriRefusal(response.code, (await this.relayError(response)) || response.details);
  }

  /** When the runtime is down, gRPC sees only a closed connection, and socat knows why. */
  private async relayError({ code, details }: ServiceError): Promise<string> {
    if (code !== grpc().status.UNAVAILABLE || !/No connection established|Connection dropped|Write error/.test(details))
      return "";
    return (await this.machine.watchdog.wait(30, "socat to end", this.relayOutput)).trim();
  }

  /** Picks the API version as the kubelet did, and waits out the moment after a start in which CRI refuses calls. */
  private async negotiate(): Promise<void> {
    const isReady = async (): Promise<boolean> => {
      try {
        return Boolean(await this.call("Version", {}));
      } catch (error) {
        if (!(error instanceof CriRefusal)) throw error;
        if (error.code === grpc().status.UNIMPLEMENTED && this.api === "v1") this.api = "v1alpha2";
        else if (!error.message.includes("not initialized yet")) throw error;
        return false;
      }
    };
    await pollFor(60, `${this.machine.runtime.name}'s CRI service to initialize`, isReady);
  }

  private async stopListening(): Promise<void> {
    this.listener.close();
    await rm(this.folder, { recursive: true, force: true });
  }
}
