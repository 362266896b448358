export interface ShownFix {
  /** It says how far the fix was tested. */
  heading: string;
  diff: string;
  instructions: string[];
}

export interface ShownCause {
  /** It says what the cause rests on. */
  heading: string;
  place?: string;
  text?: string;
  explanation: string;
  /** The blamed line among its neighbours, masked. `first` is the number of the first of them. */
  inFile?: { first: number; blamed: number; lines: string[] };
}

/** Some causes, and the one fix that mends them. */
export interface ShownFinding {
  causes: ShownCause[];
  fix?: ShownFix;
}

/** One of the networks that are left, and what would mend the node there. */
interface ShownAlternative extends ShownFinding {
  network: string;
}

/** What the lab did on some versions that agree, in words. */
export interface Story {
  versions: string;
  failed: boolean;
  outcome: string;
  /** The last part of the lab's error. */
  error?: string;
  /** How it compares with the customer's error. */
  log?: string;
  /** Present when no rule explains the failure. */
  evidence?: string;
  /** What a fresh node did with the fix. */
  proof?: string;
  proved: boolean;
}

/** The answer of `pullrig repro`, redacted. */
export interface ReproVerdict {
  verdict: "proved" | "reproduced" | "diagnosed" | "ambiguous" | "works" | "cannot-tell";
  title: string;
  image: string;
  /** What the lab did on each version, in one sentence. */
  inLab?: string;
  standIn?: string;
  restsOn: string[];
  /** Why it is not `proved` or `works`, in sentences. */
  doubts: string[];
  /** The customer's error, or the lab's if there is none. */
  error?: { heading: string; text: string; isCustomers: boolean };
  /** Those that are not among the `alternatives`, the likeliest first. */
  findings: ShownFinding[];
  alternatives: ShownAlternative[];
  /** The whole of fix.diff, in Base64, since a customer's file need not be UTF-8. Empty unless the fix is proved. */
  fixDiff: string;
  /** The command that applies the first finding's fix and makes it count. */
  apply?: string;
  notes: string[];
  /** The command that shows whether that fix has worked. */
  check?: { heading: string; command: string; expected: string };
  /** The command that settles what is still open. */
  nextCheck?: { heading: string; command: string; meanings: string[] };
  unexplained: { source: string; text: string }[];
  warnings: string[];
  stories: Story[];
  toTry: string[];
  assumptions: string[];
  used: string[];
  ignored: string[];
  leftOut: string[];
}
