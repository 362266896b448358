// Round trips, in which the truth is the node itself.
import type { RoundTrip } from "./row.js";
import { everyday } from "./sets/everyday.js";
import { unusual } from "./sets/unusual.js";

export type { RoundTrip } from "./row.js";
export { checkLabel, runRoundTrip, type AnsweredFinding, type RoundTripResult } from "./run.js";

export const roundTrips: RoundTrip[] = Object.entries({ everyday, unusual }).flatMap(([set, rows]) =>
  rows.map((row) => ({ ...row, set })),
);
