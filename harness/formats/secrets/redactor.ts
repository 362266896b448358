import { percentDecoded } from "../percent-decoded.js";

export const mask = "***";

/** Shorter secrets are masked only where a pattern marks them, or every such word would vanish. */
const shortestSecret = 4;

/** A pattern with a choice for each character of a longer secret, such as a JWT, can overflow the compiler's stack. */
const longestRespelt = 512;

// Each pattern's first group stays, and its second is a secret.
const secretPatterns = [
  // A URL's password may hold "@", "/" and "#" unescaped: that is often the very bug.
  // The scheme is looked back at, since a search that starts at every letter is ten times slower.
  /(:\/\/(?<=[a-z][a-z0-9+.-]{0,15}:\/\/)[^\s:/@]{0,256}:)(?!\d{1,5}\/\S*@sha\d)(\S{1,1024})(?=@[\w.[-])/gi,
  /(_proxy=["']?(?![a-z0-9]+:\/\/)[^\s:/@]{1,256}:)(\S{1,1024})(?=@[\w.[-])/gi,
  /(authorization\\?["']?\s*[:=]\s*[["'\\]*(?:Basic|Bearer)\s+)([\w.~+/=-]+)/gi,
  /((?:password|passwd|secret|token|(?:api|access|private)[_-]?key|\bauth)\\?["']?\s*[:=]\s*\\?["'])([^"'\n]{1,4096}?)(?=\\?["'])/gi,
  /((?:password|passwd|secret|token|(?:api|access|private)[_-]?key)=)([^\s"'&\\]+)/gi,
  /(^[ \t]*(?:password|passwd|token):[ \t]+)([^\s"']+)/gim,
  /((?:--user|--creds|--proxy-user|\s-[uU])[ =]["']?[^\s:"']+:)([^\s"']+)/g,
  /(-----BEGIN [A-Z ]*PRIVATE KEY-----\s*)([^]*?)(?=\s*-----END|$)/g,
];

// `base64` and `openssl` break their output into lines, wherever a secret falls.
const wrappedBase64 = /(?<![\w+/-])(?:[\w+/-]{60,}\r?\n){1,1000}[\w+/=-]+/g;

function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** A character as itself, backslashed, or percent-encoded once or twice, with systemd's doubled percent sign too. */
function anySpelling(character: string): string {
  const encoded = [...Buffer.from(character)].map((byte) => {
    const digits = byte.toString(16).padStart(2, "0");
    return `%(?:%|25)?${digits.replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`)}`;
  });
  const plain = /\w/.test(character)
    ? character
    : `\\\\{0,3}${escapeRegExp(character)}${character === "%" ? "%?" : ""}`;
  return `(?:${encoded.join("")}|${plain})`;
}

function textSpellings(secret: string): string[] {
  if (secret.length <= longestRespelt) return [[...secret].map(anySpelling).join("")];
  return [secret, encodeURIComponent(Buffer.from(secret).toString()), JSON.stringify(secret).slice(1, -1)].map(
    escapeRegExp,
  );
}

/** The characters that the secret alone decides, at each of the three offsets that it can have in a longer text. */
function base64Spellings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2].flatMap((offset) => {
    const whole = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
    const own = whole.slice(Math.ceil((offset * 8) / 6), Math.floor(((offset + bytes.length) * 8) / 6));
    return own.length < 6 ? [] : `${own.replaceAll("+", "[+-]").replaceAll("/", "[/_]")}[\\w+/-]{0,3}=*`;
  });
}

function decoded(secret: string): string {
  return percentDecoded(secret.replaceAll("%%", "%")) ?? secret;
}

/** The one step that all output passes. It masks what looks like a secret, and every spelling of those it knows. */
export class Redactor {
  private readonly secrets = new Set<string>();
  private known?: RegExp;

  add(secret: string): void {
    for (const form of [secret, decoded(secret)]) {
      if (form.length < shortestSecret || /^\*+$/.test(form) || this.secrets.has(form)) continue;
      this.secrets.add(form);
      this.known = undefined;
    }
  }

  /** Learns the secrets in a text, since a program may echo them without the context that marks them. */
  learnFrom(text: string): void {
    for (const pattern of secretPatterns) {
      for (const [, , secret = ""] of text.matchAll(pattern)) {
        for (const part of secret.split("\n")) if (part.length <= 4096) this.add(part.replace(/^["']|["']$/g, ""));
      }
    }
  }

  redact(text: string): string {
    const masked = this.secrets.size > 0 ? this.maskKnown(text) : text;
    return secretPatterns.reduce((result, pattern) => result.replace(pattern, `$1${mask}`), masked);
  }

  /** Redacts every string in JSON data, but for the fields named in `except`. */
  redactAll<T>(data: T, except: ReadonlySet<string> = new Set()): T {
    const visit = (key: string, value: unknown): unknown =>
      typeof value === "string" && !except.has(key) ? this.redact(value) : value;
    return JSON.parse(JSON.stringify(data, visit)) as T;
  }

  private maskKnown(text: string): string {
    const known = this.knownSecrets();
    const joinIfSecret = (lines: string): string => {
      const joined = lines.replace(/\r?\n/g, "");
      return joined.search(known) < 0 ? lines : joined;
    };
    return text.replace(wrappedBase64, joinIfSecret).replace(known, mask);
  }

  private knownSecrets(): RegExp {
    if (!this.known) {
      const longestFirst = [...this.secrets].sort((a, b) => b.length - a.length);
      const spellings = longestFirst.flatMap((secret) => [...textSpellings(secret), ...base64Spellings(secret)]);
      this.known = new RegExp(spellings.join("|"), "g");
    }
    return this.known;
  }
}

const bareLogin = /(?<![^\s"'=])([^\s:/@"'=]{1,256}:)(?!\/\/)\S{1,1024}(?=@(?!sha\d)[\w[])/g;

/** For a text that comes with no files to learn from, such as a log or an error. */
export function redact(text: string): string {
  return new Redactor().redact(text).replace(bareLogin, "$1***");
}
