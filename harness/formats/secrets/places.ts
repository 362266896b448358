import { percentDecoded } from "../percent-decoded.js";

/** Where a secret stands in a line, by what surrounds it. */
export interface SecretPlace {
  start: number;
  secret: string;
  user?: string;
  /** The secret is `user:password` in base64. */
  base64: boolean;
}

// A password may hold anything, even spaces and quotes: it runs to the last at sign before the next URL or variable.
const password = String.raw`(?!\d{1,5}(?:[\s"',]|[/:][^\s@]*\s|/\S*@sha\d))(?<secret>(?:(?!://|_proxy=)[^\n]){1,1024})(?=@[\w.[-])`;
const names = String.raw`(?:password|passwd|secret|token|\bauth)["']?\s*[:=]\s*`;

const patterns = [
  String.raw`://(?<user>[^\s:/[]{0,256}):${password}`,
  String.raw`_proxy\s*=\s*["'“‘]?(?![a-z0-9]+:/)(?<user>[^\s:/"']{1,256}):${password}`,
  String.raw`authorization["']?\s*[:=]\s*[["'\s]*(?:Basic|Bearer)\s+(?<secret>[\w.~+/=-]+)`,
  String.raw`${names}"{1,3}(?<secret>(?:[^"\\\n]|\\.){1,8192})"`,
  String.raw`${names}'{1,3}(?<secret>[^'\n]{1,8192})'`,
  String.raw`(?:password|passwd|secret|token|_pass|(?:api|access|private)[_-]?key)=(?<secret>[^\s"']{1,8192})`,
  String.raw`(?:^|\s)(?:--user|--proxy-user|-u)[ =]["']?(?<user>[^\s:"']+):(?<secret>[^\s"']{1,1024})`,
].map((source) => new RegExp(source, "dgi"));

/** The login in a Basic header or in config.toml's `auth`. */
export function basicLogin(encoded: string): { user: string; password: string } | undefined {
  const text = Buffer.from(encoded, "base64").toString();
  const isExact = Buffer.from(text).toString("base64").replace(/=+$/, "") === encoded.replace(/=+$/, "");
  const colon = text.indexOf(":");
  return isExact && colon >= 0 ? { user: text.slice(0, colon), password: text.slice(colon + 1) } : undefined;
}

/** In order, and never overlapping. */
export function secretPlaces(line: string): SecretPlace[] {
  const places: SecretPlace[] = [];
  for (const match of patterns.flatMap((pattern) => [...line.matchAll(pattern)])) {
    const [start = 0, end = 0] = match.indices?.groups?.secret ?? [];
    const { secret = "", user } = match.groups ?? {};
    if (places.some((other) => start < other.start + other.secret.length && other.start < end)) continue;
    places.push({ start, secret, user, base64: /^["']?auth/i.test(match[0]) && basicLogin(secret) !== undefined });
  }
  return places.sort((a, b) => a.start - b.start);
}

export function replaceSecrets(line: string, replace: (place: SecretPlace) => string): string {
  return secretPlaces(line).reduceRight(
    (text, place) => text.slice(0, place.start) + replace(place) + text.slice(place.start + place.secret.length),
    line,
  );
}

/** What a password means once systemd has halved its percent signs and Go has decoded it. */
export function meaningOf(spelling: string): string {
  const halved = spelling.replaceAll("%%", "%");
  return percentDecoded(halved) ?? halved;
}
