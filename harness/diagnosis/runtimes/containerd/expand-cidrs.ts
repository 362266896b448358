import ipaddr from "ipaddr.js";
import { UsageError } from "../../../support/errors.js";
import { placeOf, type Placed } from "../../../formats/node-file.js";

/** Addresses that differ only in their last part. */
interface AddressRun {
  prefix: string;
  endings: string[];
}

const octets = Array.from({ length: 256 }, (_, octet) => String(octet));

/** Undefined unless the entry is a network's own address with a prefix length, which is all that the charm expands. */
function networkOf(entry: string): { first: bigint; count: bigint; v6: boolean } | undefined {
  if (entry.length > 50 || !/^(\d+(\.\d+){3}|[\da-f]*:[\da-f:]*)\/\d+$/i.test(entry) || !ipaddr.isValidCIDR(entry))
    return undefined;
  const [address, bits] = ipaddr.parseCIDR(entry);
  const bytes = Buffer.from(address.toByteArray());
  const first = BigInt(`0x${bytes.toString("hex")}`);
  const count = 1n << BigInt(bytes.length * 8 - bits);
  return first % count === 0n ? { first, count, v6: bytes.length === 16 } : undefined;
}

function* runsOf(entry: string): Generator<AddressRun> {
  const network = networkOf(entry);
  if (!network) return yield { prefix: "", endings: [entry] };
  const { first, count, v6 } = network;
  if (v6) {
    for (let address = first; address < first + count; address++) {
      const bytes = Buffer.from(address.toString(16).padStart(32, "0"), "hex");
      yield { prefix: "", endings: [ipaddr.fromByteArray([...bytes]).toString()] };
    }
    return;
  }
  const start = Number(first);
  const endings = count >= 256n ? octets : octets.slice(start % 256, (start % 256) + Number(count));
  for (let block = start; block < start + Number(count); block += 256) {
    yield { prefix: `${block >>> 24}.${(block >>> 16) & 255}.${(block >>> 8) & 255}.`, endings };
  }
}

/** Writes a no-proxy list with each CIDR as its addresses. It is measured first, and then built in one buffer. */
export function expandCidrs(list: Placed, around: { before: string; after: string }, mostBytes: number): Buffer {
  const refusal = new UsageError(
    `${placeOf(list)}: the charm would expand these CIDRs past ${Math.round(mostBytes / 2 ** 20)} MiB, which is the limit. ` +
      "systemd ignores such a line, so that is the likely cause: shorten the list, or set the charm's own no_proxy.",
  );
  const entries = list.value.split(",").map((entry) => entry.trim());
  // An IPv6 address is far slower to write, so it is counted as dearer.
  const networks = entries.flatMap((entry) => networkOf(entry) ?? []);
  if (networks.reduce((sum, { count, v6 }) => sum + count * (v6 ? 2048n : 8n), 0n) > mostBytes) throw refusal;

  const runs = entries.flatMap((entry) => [...runsOf(entry)]);
  const wholeBlock = octets.join("").length;
  let size = Buffer.byteLength(around.before + around.after) - 1;
  for (const { prefix, endings } of runs) {
    size +=
      (prefix.length + 1) * endings.length + (endings === octets ? wholeBlock : Buffer.byteLength(endings.join("")));
  }
  if (size > mostBytes) throw refusal;

  const content = Buffer.alloc(size);
  let at = content.write(around.before);
  for (const [index, { prefix, endings }] of runs.entries()) {
    at += content.write(`${index > 0 ? "," : ""}${prefix}${endings.join(`,${prefix}`)}`, at);
  }
  content.write(around.after, at);
  return content;
}
