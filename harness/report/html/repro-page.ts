/** What some versions agree on, in words. */
export interface Story {
  versions: string;
  failed: boolean;
  outcome: string;
  /** The last part of the real error. */
  error?: string;
  /** How it compares with the customer's log. */
  log?: string;
  causes: { place?: string; text?: string; explanation: string }[];
  /** Present when no rule explains the failure. */
  evidence?: string;
  proof?: string;
  proved: boolean;
  diff: string;
  instructions: string[];
}

/** The verdict of `pullrig repro`, redacted. */
export interface ReproVerdict {
  title: string;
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
