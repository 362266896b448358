import { RigError } from "../../support/errors.js";
import { maskEchoes } from "./echoes.js";
import { KnownSecrets, shortestPassword } from "./known-secrets.js";
import { isSecretName } from "./names.js";
import { disjoint, replacePlaces, type SecretPlace } from "./place.js";
import { overlappingPlaces, secretPlaces } from "./places.js";
import { decodeBasicLogin, meaningOf } from "./spellings.js";
import { wordsIn } from "./word-finder.js";

const shortestValue = 6;
const longestLearnt = 8192;
/** These are masked where they stand, as in `password=None`, and nowhere else. */
const constant = /^(true|false|none|null)[,:)]*$/i;

/** What every redactor in this thread has learnt. */
const learntAnywhere = new KnownSecrets();

function maskAll(text: string, known: KnownSecrets): string {
  const masked = known.mask(text);
  return replacePlaces(masked, secretPlaces(masked));
}

/** The error that broke off a search may quote the text or a secret, so only its type is kept. */
function searchFailure(error: unknown): RigError {
  const type = error instanceof Error ? error.name : typeof error;
  return new RigError(`The search for secrets failed (${type}), so the output is withheld. Report this as a bug.`);
}

/** The one step that all output passes. It masks what stands in a secret's place, and every spelling of those it knows. */
export class Redactor {
  private readonly known = new KnownSecrets();
  /** The variables that a command has used as a secret, whatever their names are. */
  private readonly variables = new Set<string>();
  private failure?: RigError;

  /** A password that is too short to be masked alone is masked beside its user's name. */
  add(secret: string, user?: string): void {
    for (const spelling of [secret, meaningOf(secret)]) {
      const form = spelling.length < shortestPassword && user !== undefined ? `${user}:${spelling}` : spelling;
      if (form.length < shortestPassword || /^\**$/.test(spelling)) continue;
      this.known.add(form);
      learntAnywhere.add(form);
    }
  }

  /** Learns the secrets in a text, since a program may echo them without the context that marks them. */
  learnFrom(text: string, { isPython = false } = {}): void {
    this.guarded(() => {
      const found = overlappingPlaces(text, this.variables);
      const places = isPython
        ? found.map((place) => (isPythonName(place, text) ? { ...place, kind: "value" as const } : place))
        : found;
      this.learn(places, replacePlaces(text, disjoint(places)));
    });
  }

  /** As `learnFrom`. A file of one word is itself a secret if it has such a name as `token` or `password.txt`. */
  learnFromFile(path: string, text: string): void {
    this.learnFrom(text, { isPython: path.endsWith(".py") });
    const name = path.slice(path.lastIndexOf("/") + 1).replace(/\.txt$/, "");
    const secret = text.trim();
    if (isSecretName(name) && !/\s/.test(secret)) this.learn([{ start: 0, secret, kind: "value" }], "");
  }

  /** As `learnFrom`, for a command's words or `NAME=value` words. A space or a quote ends no secret, but in a script. */
  learnFromWords(all: readonly string[]): void {
    const isScript = (index: number): boolean =>
      /^-[a-z]*c$/.test(all[index - 1] ?? "") && all.slice(Math.max(0, index - 8), index).some(isShell);
    for (const script of all.filter((_, index) => isScript(index))) this.learnFrom(script);
    const words = all.filter((_, index) => !isScript(index));
    this.guarded(() => {
      const line = words.join(" ");
      const unbroken = words.map((word) => word.replace(/[\s"'\\;|&<>()$`]/g, "_")).join(" ");
      const whole = disjoint(overlappingPlaces(unbroken, this.variables))
        .filter(({ kind }) => kind !== "command")
        .map(({ start, secret, kind, user }) => ({
          start,
          secret: line.slice(start, start + secret.length),
          kind,
          user,
        }));
      // A short first word of a password would be masked from its user's name on, and the whole would then not be found.
      const starts = new Set(whole.map(({ start }) => start));
      const others = secretPlaces(line).filter(
        ({ start, secret }) => secret.length >= shortestPassword || !starts.has(start),
      );
      this.learn([...whole, ...others], replacePlaces(line, disjoint([...whole, ...others])));
    });
  }

  /** `shownText` is what may be shown anyway. */
  learn(places: readonly SecretPlace[], shownText: string): void {
    this.guarded(() => {
      const found = places
        .flatMap((place) => (place.kind === "command" ? secretPlaces(place.secret) : place))
        .filter(({ kind }) => kind !== "command")
        .flatMap((place) => (place.meaning ? [place, { ...place, secret: place.meaning }] : place));
      const values = found.flatMap(({ kind, secret }) => (kind === "value" ? secret : []));
      const shown = wordsIn(shownText, values);
      for (const { secret, kind, user } of found) {
        const login = decodeBasicLogin(secret);
        if (login) this.add(login.password, login.user);
        if (constant.test(secret)) continue;
        if (kind === "value" && (secret.length < shortestValue || shown.has(secret))) continue;
        for (const line of secret.split("\n")) if (line.length <= longestLearnt) this.add(line, user);
      }
    });
  }

  redact(text: string): string {
    return this.guarded(() => maskAll(text, this.known));
  }

  /** Redacts every string in JSON data, but for the fields named in `except`. */
  redactAll<T>(data: T, except: ReadonlySet<string> = new Set()): T {
    const visit = (key: string, value: unknown): unknown =>
      typeof value === "string" && !except.has(key) ? this.redact(value) : value;
    return JSON.parse(JSON.stringify(data, visit)) as T;
  }

  /** A redactor that has failed may have missed a secret, so it lets no more text through. */
  private guarded<T>(work: () => T): T {
    if (this.failure) throw this.failure;
    try {
      return work();
    } catch (error) {
      throw (this.failure ??= searchFailure(error));
    }
  }
}

/** In Python a word without quotes is a name, as in `secret = stdout`, unless it lies in a string. */
function isPythonName({ start, secret, kind }: SecretPlace, text: string): boolean {
  const before = text.slice(Math.max(0, start - 200), start);
  return kind === "password" && /^[a-z_.]+($|[,:()[])/i.test(secret) && /(^|\n)[^\n"']*(= *|:\s+)$/.test(before);
}

function isShell(word: string): boolean {
  return /(?:^|\/)(?:(?:ba|da|z)?sh|su|runuser)$/.test(word);
}

/** For a text that comes with no files to learn from, such as a customer's log. */
export function redact(text: string): string {
  return maskEchoes(new Redactor().redact(text));
}

/** For a text that belongs to no one lab, such as a crash. It never throws, as it is the last resort. */
export function redactAnyLab(text: string): string {
  try {
    return maskAll(text, learntAnywhere);
  } catch (error) {
    return searchFailure(error).message;
  }
}
