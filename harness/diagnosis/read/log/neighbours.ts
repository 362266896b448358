// What the lines around an error add to it.
import type { LoggedFailure } from "./logged-failure.js";
import { unescaped } from "./records.js";
import { identifierIn, speakerOf, type Speaker } from "./speaker.js";
import {
  imageAnnouncedIn,
  imageIn,
  imagePulledIn,
  isPullCommand,
  registryOfImage,
  registryOfRequest,
} from "./subject.js";
import { typedCommandIn, type TypedCommand } from "./typed-command.js";

/** In lines. A pull prints its progress between its start and its error; systemd speaks straight after an exit. */
const reach = { announcement: 40, exit: 4 };
const mayAnnounce = /pull|find image/i;
/** The next prompt, a daemon's entry, or a client's word that it has the image. */
const outputEnd = /^\S{0,120} ?\S{0,120}[$#%❯] |^\++ |^```|\w\[\d+\]: |^(done: |Writing manifest|Image is up to date)/;
const unitEnded = /systemd\[1\]: ([\w@.-]{1,200}\.service): (?:(?:Main|Control) process exited|Failed with result)/i;

interface Announcement extends Speaker {
  image: string;
  line: number;
  typed?: TypedCommand;
}

/** The error names only the place to which the announced image's registry sent the request. */
function wasRedirected({ image = "", message }: LoggedFailure, announced: string): boolean {
  const lastName = (reference: string): string | undefined => /\/([^/:@]+)([:@][^/]*)?$/.exec(reference)?.[1];
  const registry = registryOfImage(announced);
  const isElsewhere = announced.startsWith(`${registry}/`) && registry !== registryOfImage(image);
  return isElsewhere && !imageIn(message) && lastName(image) === lastName(announced);
}

/** Is given a log's lines and failures in order, and completes the failures. */
export class Neighbours {
  private latest?: Announcement;
  private readonly latestByRegistry = new Map<string, Announcement>();
  private withoutUnit?: { failure: LoggedFailure; identifier: string };

  /** A pull command stands above, and has neither failed nor succeeded yet. */
  awaitsOutcome = false;

  read(text: string, line: number): void {
    if (isPullCommand(text)) this.awaitsOutcome = true;
    else if (this.awaitsOutcome) this.awaitsOutcome = !outputEnd.test(text) && !imagePulledIn(unescaped(text));
    const image = mayAnnounce.test(text) ? imageAnnouncedIn(unescaped(text)) : undefined;
    if (image) {
      this.latest = { ...speakerOf(text), image, line, typed: typedCommandIn(text) };
      this.latestByRegistry.set(registryOfImage(image), this.latest);
    }
    if (!this.withoutUnit) return;
    const { failure, identifier } = this.withoutUnit;
    const unit = unitEnded.exec(text)?.[1];
    const isOwn = !["k3s", "rke2"].includes(identifier) || unit?.startsWith(identifier);
    if (unit && isOwn && line - failure.line <= reach.exit) failure.unit ??= unit;
  }

  complete(failure: LoggedFailure, text: string): void {
    const isOutcome = this.awaitsOutcome;
    this.awaitsOutcome = false;
    const identifier = identifierIn(text);
    this.withoutUnit = identifier && !failure.unit ? { failure, identifier } : undefined;
    if (failure.notAPull) return;
    const announced = [this.latestByRegistry.get(registryOfRequest(failure.url) ?? ""), this.latest].find(
      (one) => one && (isOutcome || failure.line - one.line <= reach.announcement),
    );
    if (!announced) return;
    if (!failure.image || wasRedirected(failure, announced.image)) failure.image = announced.image;
    if (announced.typed) failure.typed = announced.typed;
    // The typed command names the runtime only if the error's wording fits that runtime too.
    const { runtimes, client } = announced;
    if (!runtimes?.every((runtime) => failure.runtimes?.includes(runtime) ?? true)) return;
    failure.runtimes = runtimes;
    if (!failure.message.includes("rpc error")) failure.client ??= client;
  }
}
