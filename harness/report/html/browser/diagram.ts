// Each row is a small drawing and a caption in plain text, so the diagram fits any width and breaks between pages.
import { nameFailure } from "../../../evidence/outcome-words.js";
import { counted } from "../../../evidence/counted.js";
import { formatBytes } from "../../../evidence/excerpt.js";
import type { Step } from "../../../evidence/results.js";
import { targetOf, type TrafficEvent } from "../../../evidence/traffic.js";
import { breakable } from "./parts.js";
import { blockerOf, momentsOf, type Moment } from "./timeline.js";
import { view, type Child, type View } from "./view.js";
import { duration, joined } from "./words.js";

const lanes = {
  node: { name: "client", percent: 10 },
  dns: { name: "DNS", percent: 30 },
  firewall: { name: "firewall", percent: 50 },
  proxy: { name: "proxy", percent: 70 },
  registry: { name: "registry", percent: 90 },
};
type Lane = keyof typeof lanes;
const laneKeys = Object.keys(lanes) as Lane[];

const arrowY = 14;
const zigzag = "l5 -3l5 3".repeat(60);

interface DiagramRow {
  marks: Child;
  caption: Child;
}

function xOf(lane: Lane): string {
  return `${lanes[lane].percent}%`;
}

/** Shapes whose origin is where the row's arrow crosses a lane. */
function onLane(lane: Lane, ...shapes: Child[]): View {
  return view("svg", { x: xOf(lane), y: arrowY, overflow: "visible" }, shapes);
}

const cross = [view("circle", { class: "stop", r: 9 }), view("path", { class: "cross", d: "M-4 -4l8 8m0 -8l-8 8" })];

function caption(main: string, detail: string): Child {
  const brief = main.replace(/(sha256:[0-9a-f]{12})[0-9a-f]{52}/g, "$1…");
  return [view("code", { title: brief !== main && main }, breakable(brief)), view("small", {}, detail)];
}

function drawEvent(event: TrafficEvent, stoppedHere: boolean): DiagramRow {
  const { from, seenBy, request, answer, blocked, bytes, packets, rule, faults = [], at, until } = event;
  const direction = Math.sign(lanes[seenBy].percent - lanes[from].percent);
  const tip = -direction * (blocked ? 9 : 1);
  const target = targetOf(event);
  const hasPath = request.includes(" ");
  const detail = joined(
    stoppedHere && "Stopped here",
    answer,
    ...faults.map((fault) => `fault: ${fault}`),
    hasPath && target,
    packets !== undefined && counted(packets, "packet"),
    bytes !== undefined && formatBytes(bytes),
    until !== undefined && duration(until - at),
    rule,
  );
  const marks = [
    view("line", { class: `arrow to-${seenBy}`, x1: xOf(from), x2: xOf(seenBy), y1: arrowY, y2: arrowY }),
    onLane(from, view("circle", { class: "origin", r: 2.5 })),
    onLane(
      seenBy,
      blocked && cross,
      view("path", { class: "arrow", d: `M${tip - direction * 6} -4L${tip} 0L${tip - direction * 6} 4` }),
    ),
  ];
  return { marks, caption: caption(hasPath ? request : `${request} ${target}`, detail) };
}

function drawWait(milliseconds: number): DiagramRow {
  return {
    marks: [
      view("rect", { class: "gap", y: arrowY - 5, width: "100%", height: 8 }),
      view("path", { class: "break", d: `M0 ${arrowY - 3}${zigzag}M0 ${arrowY + 5}${zigzag}` }),
    ],
    caption: view("b", { class: "waited" }, `${duration(milliseconds)} with no new request`),
  };
}

function drawEnd(step: Step, stoppedHere: boolean): DiagramRow {
  const who = step.client ?? step.action;
  const tick = view("path", { class: "tick", d: "M-5 0l4 4l7 -9" });
  if (step.ok) return { marks: onLane("node", tick), caption: caption("done", `${who} succeeded`) };
  const detail = stoppedHere ? `Stopped here · ${who}'s own error` : `${who} gave up`;
  return { marks: onLane("node", cross), caption: caption(nameFailure(step) ?? "failed", detail) };
}

/** For each row, the lanes on which a tunnel or a transfer is active. */
function activeLanes(moments: Moment[]): Lane[][] {
  const activeUntil = new Map<Lane, number>();
  return moments.map((moment) => {
    if (moment.kind === "event" && moment.event.until !== undefined) {
      const { seenBy, until } = moment.event;
      activeUntil.set(seenBy, Math.max(until, activeUntil.get(seenBy) ?? 0));
    }
    const time = moment.at + (moment.kind === "wait" ? moment.milliseconds / 2 : 0);
    return laneKeys.filter((lane) => time <= (activeUntil.get(lane) ?? -1));
  });
}

export function drawDiagram(step: Step): View {
  const moments = momentsOf(step);
  const blocker = blockerOf(step);
  const active = activeLanes(moments);
  const used = new Set<Lane>(["node", ...step.traffic.map(({ seenBy }) => seenBy)]);
  const lifeline = (lane: Lane, kind: string): View =>
    view("line", { class: kind, x1: xOf(lane), x2: xOf(lane), y2: "100%" });
  const lifelines = laneKeys.map((lane) => lifeline(lane, used.has(lane) ? "lane" : "lane unused"));
  const rows = moments.map((moment, index) => {
    const isEnd = moment.kind === "end";
    const stoppedHere = moment.kind === "event" ? moment.event === blocker : isEnd && !step.ok && !blocker;
    const blocked = moment.kind === "event" ? moment.event.blocked : isEnd && !step.ok;
    const row = isEnd
      ? drawEnd(step, stoppedHere)
      : moment.kind === "wait"
        ? drawWait(moment.milliseconds)
        : drawEvent(moment.event, stoppedHere);
    const bars = active[index]?.map((lane) => lifeline(lane, "active"));
    return view(
      "div",
      { class: stoppedHere ? "blocked stopped" : blocked && "blocked" },
      view("span", { class: "time" }, moment.kind !== "wait" && (moment.at / 1000).toFixed(3)),
      view("span", { class: "lanes" }, view("svg", { "aria-hidden": true }, lifelines, bars, row.marks)),
      view("p", {}, row.caption),
    );
  });
  // Unused lanes are not searched, so that a filter for "firewall" finds only the steps that reached it.
  const names = laneKeys.map((lane) =>
    view("b", { class: !used.has(lane) && "unused", "data-unsearched": !used.has(lane) }, lanes[lane].name),
  );
  const head = view(
    "div",
    { class: "head" },
    view("span", { class: "time" }, "seconds"),
    view("span", { class: "lanes" }, names),
  );
  const outcome = step.ok ? "it succeeded" : `it stopped at the ${lanes[blocker?.seenBy ?? "node"].name}`;
  const label = `Sequence diagram of ${counted(step.traffic.length, "record")}: ${outcome}`;
  return view("div", { class: "diagram", role: "group", "aria-label": label }, head, rows);
}
