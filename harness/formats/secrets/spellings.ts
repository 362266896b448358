// The forms in which a program may repeat a secret.
import { percentDecoded } from "../percent-decoded.js";

/** A text with some of its escapes resolved. */
export interface Unescaped {
  text: string;
  /** Where a position in `text` lies in what was written. */
  writtenAt: (position: number) => number;
}

/** A URL in a URL, in a unit, in JSON, has four layers of escapes. */
const mostLayers = 4;

const byte = "%[89ab][\\da-f]";
const escape = new RegExp(
  [
    // systemd doubles a percent sign.
    "%%",
    `%[0-7][\\da-f]|%[cd][\\da-f]${byte}|%e[\\da-f](?:${byte}){2}|%f[0-4](?:${byte}){3}`,
    String.raw`\\(?:u[\da-f]{4}|x[0-7][\da-f]|[^\w\r\n])`,
    // A shell writes a single quote within single quotes in these two ways.
    String.raw`'\\''|'"'"'`,
    // `base64` and `openssl` break their output into lines, wherever a secret falls.
    String.raw`\r?\n(?<=[\w+/-]{60}\r?\n)(?=[\w+/=-])`,
  ].join("|"),
  "gi",
);

function resolved(written: string): string {
  if (written.startsWith("%")) return written === "%%" ? "%" : (percentDecoded(written) ?? written);
  if (written.startsWith("'")) return "'";
  if (!written.startsWith("\\")) return "";
  return written.length > 2 ? String.fromCharCode(parseInt(written.slice(2), 16)) : written.charAt(1);
}

function withoutOneLayer(outer: Unescaped): Unescaped {
  // From each of these positions on, the text has lost this many characters.
  const losses = [{ from: 0, lost: 0 }];
  const text = outer.text.replace(escape, (written: string, at: number) => {
    const meant = resolved(written);
    const lost = losses.at(-1)!.lost + written.length - meant.length;
    losses.push({ from: at + written.length - lost, lost });
    return meant;
  });
  const writtenAt = (position: number): number => {
    let [low, high] = [0, losses.length];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (losses[middle]!.from <= position) low = middle;
      else high = middle;
    }
    return outer.writtenAt(position + losses[low]!.lost);
  };
  return { text, writtenAt };
}

/** The text as it is written, and then without one more layer of escapes each time. */
export function readingsOf(text: string): Unescaped[] {
  const readings: Unescaped[] = [{ text, writtenAt: (position) => position }];
  while (readings.length <= mostLayers) {
    const outer = readings.at(-1)!;
    const inner = withoutOneLayer(outer);
    if (inner.text === outer.text) break;
    readings.push(inner);
  }
  return readings;
}

/** The characters that the secret alone decides, at each of the three offsets that it can have in a longer text. */
export function base64Spellings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2].flatMap((offset) => {
    const whole = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
    const own = whole.slice(Math.ceil((offset * 8) / 6), Math.floor(((offset + bytes.length) * 8) / 6));
    return own.length < 6 ? [] : [own, own.replaceAll("+", "-").replaceAll("/", "_")];
  });
}

/** What a password means once systemd has halved its percent signs and Go has decoded it. */
export function meaningOf(spelling: string): string {
  const halved = spelling.replaceAll("%%", "%");
  return percentDecoded(halved) ?? halved;
}

/** The login in a Basic header or in config.toml's `auth`. */
export function decodeBasicLogin(encoded: string): { user: string; password: string } | undefined {
  const text = Buffer.from(encoded, "base64").toString();
  const isExact = Buffer.from(text).toString("base64").replaceAll("=", "") === encoded.replace(/={1,2}$/, "");
  const colon = text.indexOf(":");
  return isExact && colon >= 0 ? { user: text.slice(0, colon), password: text.slice(colon + 1) } : undefined;
}
