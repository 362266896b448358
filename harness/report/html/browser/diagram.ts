import { nameFailure } from "../../../evidence/describe-step.js";
import { counted } from "../../../evidence/counted.js";
import { formatBytes } from "../../../evidence/excerpt.js";
import type { Step } from "../../../evidence/results.js";
import type { TrafficEvent } from "../../../evidence/traffic.js";
import { html, svg } from "./dom.js";
import { blockerOf, momentsOf, type Moment } from "./timeline.js";
import { duration, joined, targetOf } from "./words.js";

const lanes = {
  node: { name: "client", x: 96 },
  dns: { name: "DNS", x: 156 },
  firewall: { name: "firewall", x: 216 },
  proxy: { name: "proxy", x: 276 },
  registry: { name: "registry", x: 336 },
};
// Captions stand beside the lanes, or on a phone under each arrow. A row's origin is on its arrow.
const { width, textX, textY, rowHeight } = matchMedia("(width < 640px)").matches
  ? { width: 370, textX: 8, textY: 27, rowHeight: 62 }
  : { width: 740, textX: 376, textY: 0, rowHeight: 34 };
const aboveArrow = 17;
const textColumns = 51;
const headHeight = 30;

function arrowY(row: number): number {
  return headHeight + row * rowHeight + aboveArrow;
}

/** Keeps both ends, since a request's method is at one and its tag at the other. */
function shortened(text: string): string {
  const brief = text.replace(/(sha256:[0-9a-f]{8})[0-9a-f]{56}/g, "$1");
  return brief.length <= textColumns ? brief : `${brief.slice(0, 20)}…${brief.slice(21 - textColumns)}`;
}

function caption(main: string, detail: string): SVGElement[] {
  const fitted = detail.length > 60 ? `${detail.slice(0, 59)}…` : detail;
  return [
    svg("title", {}, `${main}\n${detail}`),
    svg("text", { x: textX, y: textY - 2, class: "main" }, shortened(main)),
    svg("text", { x: textX, y: textY + 11, class: "detail" }, fitted),
  ];
}

function cross(x: number): SVGElement {
  return svg("path", { class: "cross", d: `M${x - 4} -4l8 8m0 -8l-8 8` });
}

function stopMark(x: number): SVGElement[] {
  const band = svg("rect", { class: "band", y: -aboveArrow, width, height: rowHeight, rx: 4 });
  return [band, svg("circle", { class: "stop", cx: x, r: 9 })];
}

function drawEvent(event: TrafficEvent, stoppedHere: boolean): SVGElement[] {
  const { from, seenBy, request, answer, blocked, bytes, packets, rule, faults = [], at, until } = event;
  const [start, end] = [lanes[from].x, lanes[seenBy].x];
  const direction = Math.sign(end - start);
  const tip = end - direction * (blocked ? 11 : 4);
  const hasPath = request.includes(" ");
  const detail = joined(
    stoppedHere && "Stopped here",
    answer,
    ...faults.map((fault) => `fault: ${fault}`),
    hasPath && targetOf(event),
    packets !== undefined && counted(packets, "packet"),
    bytes !== undefined && formatBytes(bytes),
    until !== undefined && duration(until - at),
    rule,
  );
  return [
    ...(stoppedHere ? stopMark(end) : []),
    svg("circle", { class: "origin", cx: start, r: 2.5 }),
    svg("path", { class: `arrow to-${seenBy}`, d: `M${start} 0H${tip}` }),
    svg("path", { class: "arrow", d: `M${tip - direction * 6} -4L${tip} 0L${tip - direction * 6} 4` }),
    ...(blocked ? [cross(end)] : []),
    ...caption(hasPath ? request : `${request} ${targetOf(event)}`, detail),
  ];
}

function drawWait(milliseconds: number): SVGElement[] {
  const zigzag = (y: number): string => `M66 ${y}${"l5 -3l5 3".repeat(30)}`;
  return [
    svg("rect", { class: "gap", x: 60, y: -5, width: 306, height: 8 }),
    svg("path", { class: "break", d: `${zigzag(-3)}${zigzag(5)}` }),
    svg("text", { x: textX, y: textY + 4, class: "waited" }, `${duration(milliseconds)} with no new request`),
  ];
}

function drawEnd(step: Step, stoppedHere: boolean): SVGElement[] {
  const { ok, client, action } = step;
  const { x } = lanes.node;
  const who = client ?? action;
  if (ok) return [svg("path", { class: "tick", d: `M${x - 5} 0l4 4l7 -9` }), ...caption("done", `${who} succeeded`)];
  const detail = stoppedHere ? `Stopped here · ${who}'s own error` : `${who} gave up`;
  return [...(stoppedHere ? stopMark(x) : []), cross(x), ...caption(nameFailure(step) ?? "failed", detail)];
}

/** A bar down a lane for as long as a tunnel or a transfer was active. */
function drawActivity(moment: Moment, row: number, moments: Moment[]): SVGElement[] {
  if (moment.kind !== "event" || moment.event.until === undefined) return [];
  const { until, seenBy } = moment.event;
  const last = moments.findLastIndex(
    (other) => other.at + (other.kind === "wait" ? other.milliseconds / 2 : 0) <= until,
  );
  const height = Math.max(0, last - row) * rowHeight + 14;
  return [svg("rect", { class: "active", x: lanes[seenBy].x - 3, y: arrowY(row) - 7, width: 6, height, rx: 2 })];
}

export function drawDiagram(step: Step): HTMLElement {
  const moments = momentsOf(step);
  const blocker = blockerOf(step);
  const height = headHeight + moments.length * rowHeight;
  const used = new Set<string>(["node", ...step.traffic.map(({ seenBy }) => seenBy)]);
  const lifelines = Object.entries(lanes).map(([key, { name, x }]) =>
    svg(
      "g",
      { class: used.has(key) ? "lane" : "lane unused" },
      svg("path", { d: `M${x} 24V${height}` }),
      svg("rect", { x: x - 28, y: 1, width: 56, height: 22, rx: 5 }),
      svg("text", { x, y: 16 }, name),
    ),
  );
  const rows = moments.map((moment, row) => {
    const transform = `translate(0 ${arrowY(row)})`;
    if (moment.kind === "wait") return svg("g", { transform }, drawWait(moment.milliseconds));
    const isEvent = moment.kind === "event";
    const stoppedHere = isEvent ? moment.event === blocker : !step.ok && !blocker;
    const blocked = isEvent ? moment.event.blocked : !step.ok;
    return svg(
      "g",
      { transform, class: stoppedHere ? "blocked stopped" : blocked && "blocked" },
      isEvent ? drawEvent(moment.event, stoppedHere) : drawEnd(step, stoppedHere),
      svg("text", { x: 56, y: 4, class: "time" }, (moment.at / 1000).toFixed(3)),
    );
  });
  const outcome = step.ok ? "it succeeded" : `it stopped at the ${lanes[blocker?.seenBy ?? "node"].name}`;
  const label = `Sequence diagram of ${counted(step.traffic.length, "record")}: ${outcome}`;
  const axis = svg("text", { x: 56, y: 16, class: "time" }, "seconds");
  const attributes = { class: "diagram", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label };
  return html(
    "div",
    { class: "scrolls" },
    svg("svg", attributes, axis, lifelines, moments.flatMap(drawActivity), rows),
  );
}
