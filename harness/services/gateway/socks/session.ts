import type { Socket } from "node:net";
import type { Exchange } from "../../../../proxy/exchange.js";
import type { RuleSet } from "../../../../proxy/rules.js";
import type { GatewayProxyOptions, GatewayRecord } from "../gateway-proxy.js";
import {
  connectRequest,
  describeReply,
  methods,
  notAllowed,
  parseConnect,
  socksRefusal,
  succeeded,
  version,
} from "./messages.js";

/** The lab's name server refuses every look-up of microsocks' own, so for this it gives its answer to an unknown name. */
const unknownHost = "unknown.invalid";

/** Each side waits for the other's answer, so one read is one message, as microsocks itself assumes. */
function nextMessage(socket: Socket): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const closed = (): void => reject(new Error("closed during the SOCKS handshake"));
    if (socket.destroyed) return closed();
    socket.once("close", closed).once("data", (message: Buffer) => {
      socket.off("close", closed).pause();
      resolve(message);
    });
    socket.resume();
  });
}

/**
 * One client's connection to microsocks, which does the login, the dial and the relay. It logs no refusal and would dial
 * any address, so the lab listens in, keeps the record, and puts an address of this lab in the place of the host.
 */
export class SocksSession {
  private readonly record: GatewayRecord;

  constructor(
    private readonly client: Socket,
    private readonly server: Socket,
    private readonly exchange: Exchange,
  ) {
    this.record = exchange.record;
  }

  async run(rules: RuleSet, options: GatewayProxyOptions): Promise<void> {
    if (!(await this.logIn())) return;
    const target = parseConnect(await nextMessage(this.client));
    if (!target)
      return this.refuse(socksRefusal(notAllowed), describeReply(notAllowed), "malformed", "not a SOCKS5 CONNECT");
    Object.assign(this.record, target);

    const needsAddress = rules.dependsOnAddress(target) || rules.decide(target).decision === "allowed";
    const address = needsAddress ? await options.resolve(target.host) : undefined;
    const { decision, rule } = rules.decide({ ...target, address });
    if (decision === "denied") return this.refuse(socksRefusal(notAllowed), describeReply(notAllowed), decision, rule);
    this.record.rule = rule;

    const reply = await this.ask(connectRequest({ host: address ?? unknownHost, port: target.port }));
    const code = reply.readUInt8(1);
    if (code !== succeeded) return this.refuse(reply, describeReply(code), decision, rule);
    this.record.reply = { words: describeReply(code), granted: true };
    this.client.write(reply);
    this.exchange.meter(this.client, "bytesUp");
    this.exchange.meter(this.server, "bytesDown");
    this.client.pipe(this.server).pipe(this.client);
  }

  private async logIn(): Promise<boolean> {
    const greeting = await nextMessage(this.client);
    const choice = await this.ask(greeting);
    if (choice[1] !== methods.none && choice[1] !== methods.login) {
      const words = "no acceptable methods";
      if (greeting[0] === version) this.refuse(choice, words, "unauthenticated", "no login was given");
      else this.refuse(choice, words, "malformed", "this proxy speaks SOCKS5, and the client did not");
      return false;
    }
    this.client.write(choice);
    if (choice[1] === methods.none) return true;
    const verdict = await this.ask(await nextMessage(this.client));
    if (verdict[1] === succeeded) this.client.write(verdict);
    else this.refuse(verdict, "login failed", "unauthenticated", "the user or the password is wrong");
    return verdict[1] === succeeded;
  }

  private ask(message: Buffer): Promise<Buffer> {
    this.server.write(message);
    return nextMessage(this.server);
  }

  private refuse(message: Buffer, words: string, decision: GatewayRecord["decision"], rule: string): void {
    Object.assign(this.record, { decision, rule, reply: { words, granted: false } });
    this.exchange.end();
    this.client.resume().end(message);
  }
}
