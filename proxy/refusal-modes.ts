const refusalModes = ["403", "407", "502", "reset", "close", "silence"] as const;

export type RefusalMode = (typeof refusalModes)[number];

/** What the proxy does in the origin's place: it gives an answer of its own, or none. */
export type Refusal = Answer | { mode: "reset" | "close" | "silence" };

export interface Answer {
  status: number;
  reason: string;
  headers?: Record<string, string>;
  /** Set when the configuration asked for this answer. */
  mode?: RefusalMode;
}

export function refusalBy(mode: RefusalMode, reason: string): Refusal {
  return mode === "reset" || mode === "close" || mode === "silence" ? { mode } : { mode, status: Number(mode), reason };
}

export function checkRefusalMode(mode: RefusalMode | undefined): void {
  if (mode === undefined || refusalModes.includes(mode)) return;
  const choices = refusalModes.map((choice) => `"${choice}"`).join(", ");
  throw new Error(`Bad proxy refusal ${JSON.stringify(mode)}: use one of the strings ${choices}.`);
}
