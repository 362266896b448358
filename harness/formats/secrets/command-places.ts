// The secrets that a command gets by a flag or on its standard input.
import { isSecretName, kindUnder } from "./names.js";
import type { SecretPlace } from "./place.js";
import { isExpansion, shellWordAt, type ShellWord } from "./shell-word.js";

/** The short flag for a password, after each word that changes what short flags mean. */
const passwordFlags = new Map([
  ["login", "-p"],
  ["sshpass", "-p"],
  ["redis-cli", "-a"],
  ...["ssh", "scp", "mkdir", "curl", "htpasswd", "echo", "printf"].map((program) => [program, ""] as const),
]);
const loginFlag = /^(?:-[a-zA-Z]{0,8}[uU]|--(?:[a-z]+-){0,4}(?:user|creds?|credentials?|auth|login))$/;
const readsSecret = /^--(?:[\w-]+-stdin|with-token)$/;
/** Messages and help texts put these after a flag, as in "Using --password via the CLI is insecure". */
const prose = /^(?:via|to|is|or|and|in|on|as|if|with|for|must|needs|requires|flag|option|string|value|-\w|--.*)[.,:]?$/;
/** A user and a group, or a format of `date -u`. */
const notALogin = /^\d+:\d+$|^\+/;

/** What parts two words in a script, in an array of JSON, or in a list of YAML. */
const gap = /=|\\?["'],\s{0,256}|["']?(?:[ \t]|\\\r?\n){1,256}|["']?\r?\n[ \t]{0,256}- /y;
const hereDocument = /-?[ \t]{0,8}["']?\w{1,64}[^\n]{0,256}\n[ \t]*([^\r\n]+)/dy;
const landmark = [
  String.raw`(?<end>(?<![\\,|]\r?)\n(?![ \t]{0,256}- )|[;&]|\|\|)`,
  String.raw`(?<input><<<?)`,
  String.raw`(?<pipe>\|)`,
  String.raw`(?<![^\s"'/(;|&])(?<!ssh )(?<program>${[...passwordFlags.keys()].join("|")})(?![^\s"'\\])`,
  String.raw`(?<![^\s"'])(?<flag>--?[A-Za-z][\w-]*)`,
].join("|");

function wordAfter(text: string, at: number): ShellWord | undefined {
  gap.lastIndex = at;
  return gap.test(text) ? shellWordAt(text, gap.lastIndex) : undefined;
}

/** The last of a command's few arguments. */
function lastArgument(text: string, at: number): ShellWord | undefined {
  let last: ShellWord | undefined;
  for (let count = 0, word; count < 8 && (word = wordAfter(text, last?.end ?? at)); count++) {
    if (text[word.end] === ">" && /^\d$/.test(word.secret)) break;
    last = word;
  }
  return last;
}

/** Reads a text from one landmark to the next, and keeps what it knows of the pipeline that it is in. */
class CommandReader {
  readonly places: SecretPlace[] = [];
  private readonly landmarks = new RegExp(landmark, "g");
  private program = "";
  /** Where the arguments of the pipeline's `echo` start. */
  private echoAt?: number;
  private isTraced = false;
  private input?: () => ShellWord | undefined;
  private wantsInput = false;
  /** The argument of the `echo` on the line before, if `set -x` printed that. */
  private tracedEcho?: () => ShellWord | undefined;
  private traceWantsInput = false;

  constructor(
    private readonly text: string,
    private readonly variables: Set<string>,
  ) {
    for (let found; (found = this.landmarks.exec(text));) {
      const { end, input, pipe, program, flag } = found.groups!;
      const after = this.landmarks.lastIndex;
      if (end) this.endPipeline();
      else if (input) this.input = () => (input === "<<<" ? this.hereString(after) : this.hereDocument(after));
      else if (pipe) this.endCommand();
      else if (program) this.startProgram(program, found.index, after);
      else if (flag) this.readFlag(flag, found.index, after);
    }
    this.endPipeline();
  }

  private startProgram(program: string, start: number, after: number): void {
    this.program = program;
    if (program !== "echo" && program !== "printf") return;
    this.echoAt = after;
    this.isTraced = this.text.slice(Math.max(0, start - 2), start) === "+ ";
  }

  private endCommand(): void {
    const { echoAt } = this;
    if (echoAt !== undefined) this.input = () => lastArgument(this.text, echoAt);
    [this.program, this.echoAt] = ["", undefined];
  }

  /** `set -x` prints each command of a pipeline on a line of its own, in either order. */
  private endPipeline(): void {
    const { echoAt, wantsInput } = this;
    const echo = this.isTraced && echoAt !== undefined ? () => lastArgument(this.text, echoAt) : undefined;
    const input = wantsInput ? (this.input ?? this.tracedEcho) : this.traceWantsInput ? echo : undefined;
    this.take(input?.(), "password");
    [this.tracedEcho, this.traceWantsInput] = [echo, wantsInput && !input];
    [this.program, this.echoAt, this.input, this.wantsInput] = ["", undefined, undefined, false];
  }

  private hereString(at: number): ShellWord | undefined {
    return shellWordAt(this.text, at) ?? wordAfter(this.text, at);
  }

  private hereDocument(at: number): ShellWord | undefined {
    hereDocument.lastIndex = at;
    const [start, end = 0] = hereDocument.exec(this.text)?.indices?.[1] ?? [];
    const secret = this.text.slice(start, end);
    return start === undefined ? undefined : { start, secret, meaning: secret, isExpansion: isExpansion(secret), end };
  }

  private readFlag(flag: string, start: number, after: number): void {
    const { text, program } = this;
    const short = passwordFlags.get(program);
    if (readsSecret.test(flag)) this.wantsInput ||= isSecretName(flag.replace(/-stdin$/, ""));
    else if (short && flag.startsWith(short)) {
      const isApart = flag === short && /^[\s"'=\\]?$/.test(text.charAt(after));
      this.take(isApart ? wordAfter(text, after) : shellWordAt(text, start + short.length), "password");
      // What follows the password of sshpass is another command.
      if (program === "sshpass") this.program = "";
    } else if (program === "htpasswd" && /^-\w*b/.test(flag)) this.take(lastArgument(text, after), "password");
    else if (program === "curl" && /^-[uU]./.test(flag)) this.takeLogin(shellWordAt(text, start + 2));
    else if (loginFlag.test(flag) && this.takeLogin(wordAfter(text, after))) return;
    else if (flag.startsWith("--") && !flag.startsWith("--no-") && isSecretName(flag) && text[after] !== "=") {
      const word = wordAfter(text, after);
      if (word && !prose.test(word.secret)) this.take(word, kindUnder(flag, word.meaning));
    }
  }

  /** Returns whether the word is `USER:PASSWORD`. With no password, the user is a token. */
  private takeLogin(word: ShellWord | undefined): boolean {
    const colon = word?.secret.indexOf(":") ?? -1;
    if (word) this.skip(word);
    if (!word || colon < 1 || notALogin.test(word.secret)) return false;
    const [user, secret] = [word.secret.slice(0, colon), word.secret.slice(colon + 1)];
    const meaning = word.meaning.slice(word.meaning.indexOf(":") + 1);
    const password = { ...word, start: word.start + colon + 1, secret, meaning };
    const isQuoted = this.text[word.start - 1] === "'";
    if (secret === "") this.take({ ...word, secret: user, meaning: user, isExpansion: isExpansion(user) }, "password");
    else
      this.take({ ...password, isExpansion: !isQuoted && isExpansion(secret.replace(/^"|"$/g, "")) }, "password", user);
    return true;
  }

  private take(word: ShellWord | undefined, kind: SecretPlace["kind"] | undefined, user?: string): void {
    if (!word) return;
    this.skip(word);
    if (!kind) return;
    const { start, secret, meaning } = word;
    if (!word.isExpansion) return void this.places.push({ start, secret, meaning, kind, user });
    const variable = /^\$\{?([A-Za-z_]\w*)/.exec(meaning)?.[1];
    if (variable) this.variables.add(variable);
  }

  /** No landmark is looked for within a word that has been read, so the time stays in proportion to the text. */
  private skip({ end }: ShellWord): void {
    this.landmarks.lastIndex = Math.max(this.landmarks.lastIndex, end);
  }
}

/** Where a variable stands in a secret's place, its name is added to `variables`. */
export function commandPlaces(text: string, variables: Set<string>): SecretPlace[] {
  return /-[A-Za-z]/.test(text) ? new CommandReader(text, variables).places : [];
}
