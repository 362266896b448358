// Which rows an error speaks for, and their sentences in the words of one failure.
import { firstOfEach } from "../../../evidence/groups-of.js";
import { causeGroups, type CauseCode } from "./index.js";
import { strengths, type Clues, type Sign, type Strength } from "./row.js";

/** What a row's `{name}` stands for. Without its own word, it gets the general one. */
export type Words = Partial<Record<string, unknown>>;

const generalWords: Record<string, string> = {
  host: "the registry",
  fetcher: "the runtime",
  dialled: "a loopback address",
  restart: "reload systemd and restart the service",
  config: "the runtime's settings",
  trustCa: "get that CA certificate, and give it to the runtime for this registry.",
  logIn: "Log in again, or renew the pull secret.",
};

export function worded(sentences: string, words: Words = {}): string {
  return sentences.replace(/\{(\w+)\}/g, (all, name: string, at: number) => {
    const own = words[name];
    const general = generalWords[name] ?? all;
    if (typeof own === "string") return own;
    return at === 0 ? general.charAt(0).toUpperCase() + general.slice(1) : general;
  });
}

/** A cause's summary and fix in general words. The fix is empty where only a check of the files can make one. */
export function tablesWords(code: CauseCode): { summary: string; fix: string } {
  const { summary, fix = "" } = causeGroups.flatMap(({ rows }) => rows).find((row) => row.code === code)!;
  return { summary: worded(summary), fix: worded(fix) };
}

function holds(sign: Sign, clues: Partial<Clues>): boolean {
  return Object.entries(sign).every(([name, wanted]) => {
    const value = clues[name as keyof Clues];
    if (name === "says") return true;
    if (typeof wanted === "boolean") return Boolean(value) === wanted;
    if (wanted instanceof RegExp) return typeof value === "string" && wanted.test(value);
    return [wanted].flat().includes(value);
  });
}

export interface SignedCause {
  code: CauseCode;
  strength: Strength;
  explanation: string;
  fix: string;
  outsideFiles?: true;
}

/** Each cause that has a sign in these clues, once, the likeliest first. */
export function causesBySigns(
  clues: Partial<Clues>,
  words: Words = clues,
  among: readonly Strength[] = strengths,
): SignedCause[] {
  const rows = causeGroups
    .filter(({ runtimes }) => !clues.runtime || (runtimes?.includes(clues.runtime) ?? true))
    .flatMap((group) => group.rows);
  // A call within the cluster fails in the same words as a pull, for other reasons.
  const fits = (sign: Sign): boolean =>
    (sign.notAPull === "cluster") === (clues.notAPull === "cluster") && holds(sign, clues);
  const found = among.flatMap((strength) =>
    rows.flatMap((row) => {
      const sign = row[strength] && [row[strength]].flat().find(fits);
      if (!sign) return [];
      const [explanation, fix] = [worded(sign.says ?? row.summary, words), worded(row.fix!, words)];
      return { code: row.code as CauseCode, strength, explanation, fix, outsideFiles: row.outsideFiles };
    }),
  );
  return firstOfEach(found, ({ code }) => code);
}
