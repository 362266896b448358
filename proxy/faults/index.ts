import { checkKeys, checkWholeNumber } from "../checks.js";
import { parsePattern, type Pattern } from "../pattern.js";
import { checkFilter, describeScope, needsReading, type RequestFilter } from "../request-filter.js";
import { bandwidth } from "./bandwidth.js";
import { corrupt } from "./corrupt.js";
import { cut } from "./cut.js";
import { delay } from "./delay.js";
import { fail } from "./fail.js";
import { holdHeaders } from "./hold-headers.js";
import type { FaultKind } from "./kind.js";
import { rateLimit } from "./rate-limit.js";
import { stall } from "./stall.js";
import { trickle } from "./trickle.js";

const kinds = {
  delay,
  bandwidth,
  "hold-headers": holdHeaders,
  stall,
  cut,
  trickle,
  corrupt,
  "rate-limit": rateLimit,
  fail,
};

type Kinds = typeof kinds;

interface FaultScope extends RequestFilter {
  /** Hits are counted under this name. */
  id: string;
  /** A pattern, as in a rule. The default is every host. */
  host?: string;
  /** It fires at most this often. */
  times?: number;
}

export type Fault = FaultScope &
  { [Type in keyof Kinds]: { type: Type } & Parameters<Kinds[Type]["check"]>[0] }[keyof Kinds];

export interface CheckedFault {
  fault: Fault;
  kind: FaultKind<Fault>;
  pattern: Pattern;
}

export function describeFault(fault: Fault): string {
  const { host, times } = fault;
  const scope = host !== undefined || needsReading(fault) ? ` on ${describeScope(host ?? "*", fault)}` : "";
  const often = times === undefined ? "" : times === 1 ? ", once" : `, ${times} times`;
  return `${kindOf(fault).describe(fault)}${scope}${often}`;
}

export function checkFaults(faults: Fault[]): CheckedFault[] {
  const ids = new Set<string>();
  return faults.map((fault) => {
    const checked = checkFault(fault);
    if (ids.has(fault.id)) throw new Error(`Two proxy faults have the id ${JSON.stringify(fault.id)}: rename one.`);
    ids.add(fault.id);
    return checked;
  });
}

function checkFault(fault: Fault): CheckedFault {
  const kind = kindOf(fault);
  const what = `fault "${fault.type}"`;
  checkKeys(what, fault, ["id", "type", ...kind.settings, "host", "method", "path", "times"]);
  if (typeof fault.id !== "string" || fault.id === "") throw new Error(`Bad proxy ${what}: give it an id.`);
  checkFilter(fault);
  try {
    kind.check(fault);
    if (fault.times !== undefined) checkWholeNumber("times", fault.times, 1);
  } catch (error) {
    throw new Error(`Bad proxy ${what}: ${(error as Error).message}`, { cause: error });
  }
  return { fault: { ...fault }, kind, pattern: parsePattern(fault.host ?? "*") };
}

function kindOf(fault: Fault | undefined): FaultKind<Fault> {
  // The compiler cannot see that the row and the fault have the same type.
  if (fault && Object.hasOwn(kinds, fault.type)) return kinds[fault.type] as unknown as FaultKind<Fault>;
  throw new Error(`Bad proxy fault type ${JSON.stringify(fault?.type)}: use one of ${Object.keys(kinds).join(", ")}.`);
}
