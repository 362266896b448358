import { stripVTControlCharacters } from "node:util";
import { RigError } from "../../errors.js";

export type OnProgress = (line: string) => void;

const keptLines = 200;
const shownLines = 15;
const reminderSeconds = 15;

const remedies: [RegExp, string][] = [
  [
    /NO_PUBKEY|Missing key/,
    "The keyring lacks the key that signs this suite. Install a newer debian-archive-keyring, or set PULLRIG_BASE to a recent image such as debian:{suite}-slim.",
  ],
  [
    /E: .* does not have a Release file/,
    "The mirror does not carry this suite. Set PULLRIG_MIRROR to one that does; old suites move to http://archive.debian.org/debian.",
  ],
  [/has too little space for a base/, "Free some space there, or name another folder in TMPDIR."],
  [/No space left on device/i, 'The disk is full. Free some space; "pullrig images list" shows what pullrig holds.'],
  [
    /Certificate verification failed/,
    "The base does not trust the mirror's certificate. Use its http:// address, as packages are signed, or a PULLRIG_BASE that trusts it.",
  ],
  [
    /Failed to fetch/,
    "The Debian mirror could not be used. Check http_proxy and https_proxy, or set PULLRIG_MIRROR to a mirror that you can reach.",
  ],
  [
    /FROM \S+\n[^\n]*$/,
    "The engine could not get the base image. Pull it yourself, or set PULLRIG_BASE to another image or to bootstrap.",
  ],
];

export function maskCredentials(text: string): string {
  return text.replace(/(:\/\/)[^\s/]*@/g, "$1***@");
}

/** One image's build: a few short lines of progress for people, and the real output in case it fails. */
export class BuildLog {
  private readonly started = performance.now();
  private readonly reminder = setInterval(() => this.report(this.current), reminderSeconds * 1000).unref();
  private current = "starting";
  private output: string[] = [""];

  constructor(
    private readonly name: string,
    private readonly onProgress: OnProgress,
  ) {}

  stage(stage: string): void {
    if (stage === this.current) return;
    this.current = stage;
    this.reminder.refresh();
    this.report(stage);
  }

  warnOfExpiredIndex(): void {
    this.onProgress(
      `${this.name}: warning: the mirror's package index has expired; using it anyway, with signatures still checked`,
    );
  }

  write(chunk: string): void {
    const lines = `${this.output.pop()}${stripVTControlCharacters(chunk)}`.split(/\r?\n/);
    this.output = [...this.output, ...lines].slice(-keptLines);
  }

  get text(): string {
    return maskCredentials(this.output.filter((line) => line.trim()).join("\n"));
  }

  forgetOutput(): void {
    this.output = [""];
  }

  failure(cause: string): RigError {
    this.write(`\n${cause}`);
    const tail = this.text.split("\n").slice(-shownLines);
    const remedy = remedies.find(([symptom]) => symptom.test(tail.join("\n")))?.[1];
    return new RigError(
      [
        `Could not build the image "${this.name}". The build ended with:`,
        ...tail.map((line) => `  ${line}`),
        remedy ?? 'Run "pullrig doctor" to check the machine, then "pullrig images build".',
      ].join("\n"),
    );
  }

  close(): void {
    clearInterval(this.reminder);
  }

  private report(stage: string): void {
    const seconds = Math.round((performance.now() - this.started) / 1000);
    this.onProgress(`${this.name}: ${stage}${seconds > 0 ? ` (${seconds} s)` : ""}`);
  }
}
