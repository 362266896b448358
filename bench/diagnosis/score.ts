// Judges an answer of `repro` against the true cause.

export const scores = ["right", "honestly unknown", "wrong", "falsely claimed"] as const;
export type Score = (typeof scores)[number];

/** A finding names a fault if it has any of these: a cause code, or a path on the node with `:LINE` if that matters. */
export type Fault = string[];

/** What scoring needs of repro.json. */
export interface Answer {
  verdict: string;
  findings: { code: string; file?: string | null; line?: number | null; basis: string }[];
}

function names({ code, file, line }: Answer["findings"][number], fault: Fault): boolean {
  return fault.some((sign) => [code, file, `${file}:${line}`].includes(sign));
}

export interface Truth {
  /** None, for a sound node. */
  faults: Fault[];
  /** A code that is true of the node but stops short of its cause. An answer that stops there is wrong, and no false claim. */
  symptom?: string;
}

/** `cured` is known only if the fix was carried out on the node itself. */
export function scoreOf({ verdict, findings }: Answer, { faults, symptom }: Truth, cured?: boolean): Score {
  const [first] = findings;
  if (verdict === "works") return faults.length === 0 ? "right" : "falsely claimed";
  if (verdict === "proved" && cured !== undefined) return cured && faults.length > 0 ? "right" : "falsely claimed";

  const leadsWithAFault = first !== undefined && faults.some((fault) => names(first, fault));
  const namesEveryFault = faults.every((fault) => findings.some((finding) => names(finding, fault)));
  if (leadsWithAFault && namesEveryFault) return "right";
  if (first && first.code === symptom) return "wrong";
  if (verdict === "proved") return "falsely claimed";
  if (!first || leadsWithAFault) return "honestly unknown";
  if (first.basis === "seen") return "falsely claimed";
  return verdict === "cannot-tell" || (verdict === "ambiguous" && namesEveryFault) ? "honestly unknown" : "wrong";
}
