const refusalModes = ["403", "407", "502", "200", "reset", "close", "silence"] as const;
const statusWithPhrase = /^[45]\d\d [!-~]([ -~]{0,198}[!-~])?$/;

/** One of the named ways, or an error status with the proxy's own reason phrase, such as "403 URLBlocked". */
export type RefusalMode = (typeof refusalModes)[number] | `${number} ${string}`;

/** What the proxy does in the origin's place: it gives an answer of its own, or none. */
export type Refusal = ProxyAnswer | { mode: "reset" | "close" | "silence" };

export interface ProxyAnswer {
  status: number;
  /** For the status line, in place of the standard one. */
  phrase?: string;
  reason: string;
  headers?: Record<string, string>;
  /** Set when the configuration asked for this answer. */
  mode?: RefusalMode;
}

export function refusalBy(mode: RefusalMode, reason: string): Refusal {
  if (mode === "reset" || mode === "close" || mode === "silence") return { mode };
  return { mode, status: Number(mode.slice(0, 3)), phrase: mode.slice(4) || undefined, reason };
}

export function checkRefusalMode(mode: RefusalMode | undefined): void {
  if (mode === undefined || refusalModes.some((known) => known === mode) || statusWithPhrase.test(mode)) return;
  const choices = refusalModes.map((choice) => `"${choice}"`).join(", ");
  throw new Error(
    `Bad proxy refusal ${JSON.stringify(mode)}: use one of the strings ${choices}, ` +
      'or a status from 400 to 599 and a phrase of up to 200 ASCII characters, such as "403 URLBlocked".',
  );
}
