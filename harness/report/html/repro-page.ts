export interface ShownCause {
  place?: string;
  text?: string;
  explanation: string;
  /** The blamed line among its neighbours, masked. `first` is the number of the first of them. */
  inFile?: { first: number; blamed: number; lines: string[] };
}

/** One of the networks that are left, and what would mend the node there. */
export interface ShownAlternative {
  network: string;
  causes: ShownCause[];
  diff: string;
  instructions: string[];
}

/** What some versions agree on, in words. */
export interface Story {
  versions: string;
  failed: boolean;
  outcome: string;
  /** The last part of the real error. */
  error?: string;
  /** How it compares with the customer's log. */
  log?: string;
  causes: ShownCause[];
  /** Present when no rule explains the failure. */
  evidence?: string;
  proof?: string;
  proved: boolean;
  diff: string;
  instructions: string[];
}

/** The verdict of `pullrig repro`, redacted. */
export interface ReproVerdict {
  verdict: "proved" | "reproduced" | "diagnosed" | "ambiguous" | "works" | "cannot-tell";
  title: string;
  /** Why it is not `proved` or `works`, in sentences. */
  doubts: string[];
  standIn?: string;
  /** The whole of fix.diff, in Base64, since a customer's file need not be UTF-8. Empty unless the fix is proved. */
  fixDiff: string;
  /** The command that applies fix.diff and makes it count. */
  apply?: string;
  alternatives: ShownAlternative[];
  nextCheck?: { command: string; meanings: string[] };
  warnings: string[];
  reproduced: boolean;
  image: string;
  stories: Story[];
  notes: string[];
  toTry: string[];
  assumptions: string[];
  used: string[];
  ignored: string[];
  leftOut: string[];
}
