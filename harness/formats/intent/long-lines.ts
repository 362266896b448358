// Reads a line of any length in one pass over its bytes, and gives a short one that means the same.

export const longestPlainLine = 64 * 1024;
const [mostEntries, longestWord, mostPages] = [100, 2048, 1024];
const [comma, dot, zero] = [44, 46, 48];

const byteSet = (characters: string): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(characters.includes(String.fromCharCode(byte))));
const endsEntry = byteSet(",\"'= \t\\\r\n");
const continuesList = byteSet(", \t\\\r\n");

const dotted = (address: number): string => [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join(".");

function* blocksOf(first: number, last: number): Generator<string> {
  // Programs that expand a block often leave out its network and broadcast addresses.
  if (last - first > 250 && first % 256 === 1 && last % 256 === 254) [first, last] = [first - 1, last + 1];
  while (first <= last) {
    let bits = 0;
    while (first % 2 ** (bits + 1) === 0 && first + 2 ** (bits + 1) - 1 <= last) bits++;
    yield bits ? `${dotted(first)}/${32 - bits}` : dotted(first);
    first += 2 ** bits;
  }
}

/** One comma-separated list. Its addresses are kept as a page of flags for each /16. */
class List {
  private readonly names: string[] = [];
  private readonly pages = new Map<number, Uint8Array>();
  private recent?: { key: number; page: Uint8Array };
  cut = false;

  addName(bytes: Buffer, start: number, end: number): void {
    if (this.names.length >= mostEntries || end - start > longestWord) this.cut = true;
    else this.names.push(bytes.toString("utf8", start, end));
  }

  addAddress(address: number): void {
    const key = address >>> 16;
    if (this.recent?.key !== key) {
      if (!this.pages.has(key) && this.pages.size >= mostPages) return void (this.cut = true);
      this.recent = { key, page: this.pages.get(key) ?? new Uint8Array(65536) };
      this.pages.set(key, this.recent.page);
    }
    this.recent.page[address & 65535] = 1;
  }

  fold(): string {
    const ranges: [number, number][] = [];
    for (const [key, page] of [...this.pages].sort(([a], [b]) => a - b)) {
      for (let from = page.indexOf(1); from >= 0 && ranges.length <= mostEntries;) {
        const gap = page.indexOf(0, from);
        const to = gap < 0 ? page.length : gap;
        const previous = ranges.at(-1);
        if (previous?.[1] === key * 65536 + from - 1) previous[1] = key * 65536 + to - 1;
        else ranges.push([key * 65536 + from, key * 65536 + to - 1]);
        from = page.indexOf(1, to);
      }
    }
    const blocks = ranges.flatMap((range) => [...blocksOf(...range)]);
    if (blocks.length > mostEntries) this.cut = true;
    return [...this.names, ...blocks.slice(0, mostEntries)].join(",");
  }
}

/** `cut`: folding addresses into CIDRs was not enough, and entries were left out. */
export function abridgeList(bytes: Buffer): { text: string; cut: boolean } {
  let [text, cut, list] = ["", false, new List()];
  for (let at = 0; at < bytes.length && text.length < longestPlainLine;) {
    const start = at;
    let [address, octet, dots, numeric] = [0, -1, 0, true];
    for (let byte; (byte = bytes[at]) !== undefined && !endsEntry[byte]; at++) {
      if (byte >= zero && byte < zero + 10) octet = Math.max(octet, 0) * 10 + byte - zero;
      else if (byte === dot && octet >= 0 && octet < 256) {
        address = address * 256 + octet;
        octet = -1;
        dots++;
      } else numeric = false;
    }
    if (numeric && dots === 3 && octet >= 0 && octet < 256) list.addAddress(address * 256 + octet);
    else if (at > start) list.addName(bytes, start, at);

    const delimiter = bytes[at++];
    if (delimiter === comma) while (continuesList[bytes[at] ?? 0]) at++;
    if (delimiter === comma && at < bytes.length) continue;
    text += list.fold() + (delimiter === undefined ? "" : String.fromCharCode(delimiter));
    cut ||= list.cut;
    list = new List();
  }
  return { text: text.replace(/\\[\r\n]+/g, " "), cut };
}
