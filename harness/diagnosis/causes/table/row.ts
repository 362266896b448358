// The form of the table's rows.
import type { LoggedFailure } from "../../read/log/logged-failure.js";

/** All that a log tells about one failure. */
export interface Clues extends LoggedFailure {
  /** The runtime that said it, and the program that fetched, as its `Advice` names them. */
  runtime: string;
  fetcher: string;
  /** It is a daemon that fetches, and not the program that was typed. */
  daemon: boolean;
  /** Its proxy belongs in a unit's drop-in file. */
  hasDropIns?: boolean;
  /** The host seems to be the company's own, by its address or else by its name. */
  inside: boolean;
  /** The node dialled or looked up the host itself, with no proxy. */
  direct: boolean;
  /** It did so for a host that may be outside. */
  mayLackProxy: boolean;
  /** What the pull was for, to end a sentence. */
  purpose: string;
  /** What systemd says in the same log of lines that it ignored, one on each line. */
  complaints: string;
  /** The login schemes that the proxy offers in the same log, in lower case. */
  proxySchemes: string;
}

/**
 * What the clues must hold: a value, one of a list, a match of a pattern, or for `true` any value and for `false` none.
 * `says` takes the place of the row's summary where this sign tells more.
 */
export type Sign = { [Key in keyof Clues]?: Clues[Key] | readonly Clues[Key][] | RegExp | boolean } & { says?: string };

/**
 * How strongly a sign speaks for its cause, the strongest first. Among equals, the table's order counts.
 *
 * - `certain`: The error can mean nothing else.
 * - `telling`: The log has a mark of this very cause.
 * - `usual`: It is a common cause of the error.
 * - `implied`: It is the plain reading of the error, so it is named even beside files that show no mistake.
 * - `possible`: It gives this error too.
 *
 * A `certain` or `implied` sign may name only parts of the error itself.
 */
export const strengths = ["certain", "telling", "usual", "implied", "possible"] as const;
export type Strength = (typeof strengths)[number];

/** In the sentences, `{host}` and the like stand for a clue, or for a part of the runtime's `Advice`. */
export type CauseRow = { code: string; summary: string } & (
  | ({
      /** A row with signs needs it. The words of a check's fix are made from what that fix does. */
      fix: string;
      /** A node's files may not show it, so it stays open when the lab's node does not fail as the customer's did. */
      outsideFiles?: true;
    } & Partial<Record<Strength, Sign | readonly Sign[]>>)
  | Partial<Record<"fix" | "outsideFiles" | Strength, never>>
);

/** One section of the page of codes. */
export interface Group {
  title: string;
  /** Its causes are not suggested for a log of any other runtime. */
  runtimes?: readonly string[];
  rows: readonly CauseRow[];
}

// Signs and fixes that several groups share.
export const loopback = /^(127\.|::1$)/;
export const notLoopback = /^(?!127\.|::1$)./;
export const lacksProxy = { mayLackProxy: true } as const;
export const inDropIn = { ...lacksProxy, hasDropIns: true } as const;
export const loginWanted = { kind: "proxy-auth-required" } as const;
export const untrusted = { kind: "untrusted-certificate" } as const;
export const setProxy = "Set `HTTPS_PROXY` and `NO_PROXY` in {proxyPlace}, then {restart}.";
