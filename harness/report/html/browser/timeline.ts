import type { Step } from "../../../evidence/results.js";
import type { TrafficEvent } from "../../../evidence/traffic.js";

export type Moment =
  | { kind: "event"; at: number; event: TrafficEvent }
  | { kind: "wait"; at: number; milliseconds: number }
  | { kind: "end"; at: number };

const shortestWait = 1000;

/** A step's rows. Each event has its own, however close the next is, and a long wait takes one row, however long. */
export function momentsOf({ traffic, seconds }: Pick<Step, "traffic" | "seconds">): Moment[] {
  const events = traffic.map((event): Moment => ({ kind: "event", at: event.at, event }));
  const all: Moment[] = [...events, { kind: "end", at: Math.max(seconds * 1000, events.at(-1)?.at ?? 0) }];
  return all.flatMap((moment, index): Moment[] => {
    const at = all[index - 1]?.at ?? 0;
    return moment.at - at < shortestWait ? [moment] : [{ kind: "wait", at, milliseconds: moment.at - at }, moment];
  });
}

/** The record at which a failed step stopped. A refusal that the client got past, such as a first 401, is not it. */
export function blockerOf({ ok, traffic }: Pick<Step, "ok" | "traffic">): TrafficEvent | undefined {
  if (ok) return undefined;
  return traffic.findLast((event, index) => {
    if (!event.blocked) return false;
    const progress = traffic.slice(index + 1).filter(({ blocked, seenBy }) => !blocked && seenBy !== "dns");
    // Layers are fetched side by side, so one that arrives says nothing of one that was refused.
    const repaired =
      event.seenBy === "registry" ? progress.filter(({ request }) => request === event.request) : progress;
    return repaired.length === 0;
  });
}
