import { formatBytes, wholeWords } from "../../evidence/excerpt.js";
import { mask, Redactor } from "../../formats/secrets/redactor.js";
import { maskPasswordsIn } from "../../formats/secrets/mask.js";
import type { Reproduction } from "../findings.js";
import type { Setup } from "../setup.js";
import { linesOf, longLine, readable, tellingParts, textOf } from "./lines.js";
import { basicLogin, meaningOf, replaceSecrets, secretPlaces } from "../../formats/secrets/places.js";

/** The Redactor leaves shorter secrets alone, or every such word would vanish. */
const shortestAlone = 4;
const shownCharacters = 400;

function assignments(variables: Record<string, string> = {}): string[] {
  return Object.entries(variables).map(([name, value]) => `${name}=${value.slice(0, longLine)}`);
}

/** Every line of a set-up in which a secret may stand. */
export function textsOf({ files, clientEnv, staleEnvironment, clientArgs }: Setup): string[] {
  const lines = files.flatMap(({ content }) => linesOf(readable(content)).flatMap(tellingParts));
  const continued = lines.flatMap((line, index) =>
    /\\\r?\n$/.test(line) ? line.replace(/\\\r?\n$/, "") + (lines[index + 1] ?? "") : [],
  );
  return [...lines, ...continued, ...assignments(clientEnv), ...assignments(staleEnvironment), clientArgs.join(" ")];
}

/** The redaction step of a reproduction, taught by all that the customer gave. */
export class Secrets {
  /** Each as it is written somewhere. */
  readonly spellings = new Set<string>();
  private readonly redactor = new Redactor();

  constructor({ customer, setup, findings, logged }: Reproduction) {
    const setups = [{ ...setup, files: customer.files }, setup, ...findings.flatMap(({ fix }) => fix?.setup ?? [])];
    const texts = new Set([
      ...setups.flatMap(textsOf),
      ...assignments(customer.runningEnvironment),
      ...customer.outsideSettings.flatMap(({ name, value }) => assignments({ [name]: value })),
      ...findings.flatMap(({ observed }) => assignments(observed.environment)),
      logged?.message ?? "",
    ]);
    for (const { login } of setups.map(({ network }) => network.proxy)) if (login) this.add(login.password, login.user);
    for (const text of texts) this.learnFrom(text);
    this.addPieces([...texts].map((text) => replaceSecrets(text, () => mask)).join("\n"));
  }

  redact(text: string): string {
    return this.redactor.redact(replaceSecrets(text, () => mask));
  }

  /** Redacts every string in JSON data, but for the fields named in `except`. */
  redactAll<T>(data: T, except: ReadonlySet<string>): T {
    const visit = (key: string, value: unknown): unknown =>
      typeof value === "string" && !except.has(key) ? this.redact(value) : value;
    return JSON.parse(JSON.stringify(data, visit)) as T;
  }

  /** A password that is already written as `***` counts too: the node's own line differs from ours. */
  areIn(line: Buffer): boolean {
    return tellingParts(line).some(
      (text) => secretPlaces(text).length > 0 || this.redact(text) !== text || maskPasswordsIn(text) !== text,
    );
  }

  /** A line of a file, fit to be shown: masked, without its end, and cut short past `limit`. */
  quote(line: Buffer, limit = shownCharacters): string {
    const text = this.redact(textOf(line.subarray(0, longLine)).text).replace(/\r?\n$/, "");
    if (line.length <= longLine && text.length <= limit) return text;
    return `${wholeWords(text.slice(0, shownCharacters / 2))}… (${formatBytes(line.length)})`;
  }

  private learnFrom(text: string): void {
    this.redactor.learnFrom(text);
    for (const { secret, user, base64 } of secretPlaces(text)) {
      this.add(secret, user);
      const login = base64 ? basicLogin(secret) : undefined;
      if (login) this.add(login.password, login.user);
    }
  }

  private add(secret: string, user = ""): void {
    if (/^\**$/.test(secret)) return;
    this.spellings.add(secret);
    this.redactor.add(secret);
    if (meaningOf(secret).length >= shortestAlone) return;
    for (const form of [secret, meaningOf(secret)]) this.redactor.add(`${user}:${form}`);
  }

  /** Programs cut a password at a reserved character and echo a part. Words that the files show anyway are no secret. */
  private addPieces(publicText: string): void {
    const pieces = [...this.spellings].flatMap((secret) => meaningOf(secret).split(/[\s"'\\#/?@%:,;$]+/));
    for (const piece of pieces) if (!publicText.includes(piece)) this.redactor.add(piece);
  }
}
