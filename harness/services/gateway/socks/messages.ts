// The few SOCKS5 messages (RFC 1928 and 1929) that the lab reads or writes on their way to and from microsocks.
import ipaddr from "ipaddr.js";
import { parseHost, type Endpoint } from "../../../../proxy/address.js";

export const version = 5;
export const methods = { none: 0, login: 2 };
export const succeeded = 0;
export const notAllowed = 2;

const connectCommand = 1;
const addressTypes = { ipv4: 1, name: 3, ipv6: 4 };
const replies = [
  "succeeded",
  "general SOCKS server failure",
  "connection not allowed by ruleset",
  "network unreachable",
  "host unreachable",
  "connection refused",
  "TTL expired",
  "command not supported",
  "address type not supported",
];

export function describeReply(code: number): string {
  return replies[code] ?? `reply ${code}`;
}

function hostIn(type: number | undefined, bytes: Buffer): string | undefined {
  if (type === addressTypes.name) return bytes[0] === bytes.length - 1 ? bytes.toString("latin1", 1) : undefined;
  const isAddress = type === addressTypes.ipv4 ? bytes.length === 4 : type === addressTypes.ipv6 && bytes.length === 16;
  return isAddress ? ipaddr.fromByteArray([...bytes]).toString() : undefined;
}

/** Gives undefined for anything but one whole CONNECT. */
export function parseConnect(request: Buffer): Endpoint | undefined {
  if (request[0] !== version || request[1] !== connectCommand) return undefined;
  const host = parseHost(hostIn(request[3], request.subarray(4, -2)) ?? "");
  return host === undefined ? undefined : { host, port: request.readUInt16BE(request.length - 2) };
}

export function connectRequest({ host, port }: Endpoint): Buffer {
  const name = Buffer.from(host);
  return Buffer.from([version, connectCommand, 0, addressTypes.name, name.length, ...name, port >> 8, port & 255]);
}

export function socksRefusal(code: number): Buffer {
  return Buffer.from([version, code, 0, addressTypes.ipv4, 0, 0, 0, 0, 0, 0]);
}
