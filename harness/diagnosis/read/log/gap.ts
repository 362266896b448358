// What keeps a log from telling why a pull fails, and how to get one that does.
import { counted } from "../../../evidence/counted.js";
import { excerpt } from "../../../evidence/excerpt.js";
import { redact } from "../../../formats/secrets/redactor.js";
import { isCutAtScreenEdge } from "../../../formats/terminal.js";
import { shellWords } from "../../../support/shell-words.js";
import { findFailedJob } from "./failed-job.js";
import type { LoggedFailure } from "./logged-failure.js";
import { recordsIn, unescaped, unwrapped } from "./records.js";
import { imageIn } from "./subject.js";

const backOff = /Back-off pulling image|ImagePullBackOff|\bErrImagePull\b/;

function cutLines(lines: number[]): string {
  return [
    `A pager or a narrow screen has cut ${counted(lines.length, "line")} of this log, the first being line ${lines[0]}. The reason for a failure is at the end of its line.`,
    "  Get the full lines: journalctl -u containerd -u kubelet --no-pager > node.log",
  ].join("\n");
}

function missingReason(line: number, image: string | undefined): string {
  const name = image && excerpt(redact(image));
  return [
    `A pull${name ? ` of ${name}` : ""} is failing (see line ${line}), but this log lacks the reason. Kubernetes keeps that event for an hour.`,
    `  Get it on the pod's node: ${shellWords(["sudo", "crictl", "pull", name ?? "IMAGE"])}`,
    "  Or from that node's journal: journalctl -u kubelet --no-pager | pullrig explain",
  ].join("\n");
}

function missingStartReason({ unit, line }: LoggedFailure): string {
  return [
    `${unit} failed (see line ${line}), but this log lacks a reason that pullrig knows.`,
    `  Get it from the node's journal: journalctl -u ${unit} --no-pager | pullrig explain`,
  ].join("\n");
}

/** Says in words what the log lacks. `failures` are those that the log does tell of. */
export function findGap(log: string, failures: readonly LoggedFailure[]): string | undefined {
  const explained = [...new Set(failures.map(({ image }) => image))];
  const cut: number[] = [];
  const backOffs = new Map<string | undefined, number>();
  for (const { line, parts } of recordsIn(log)) {
    for (const [index, part] of parts.entries()) if (isCutAtScreenEdge(part)) cut.push(line + index);
    const text = unwrapped(parts).find((joined) => backOff.test(joined));
    const image = text && imageIn(unescaped(text));
    if (!text || backOffs.has(image)) continue;
    const within = parts.findIndex((part) => backOff.test(part));
    backOffs.set(image, line + Math.max(0, within));
  }
  // The kubelet names an image as the pod does, and containerd in full.
  const isExplained = (image: string): boolean => explained.some((other) => !other || other.includes(image));
  const unexplained = [...backOffs].find(([image]) =>
    image ? !isExplained(image) : failures.length === 0 && backOffs.size === 1,
  );
  if (cut.length > 0) return cutLines(cut);
  if (unexplained) return missingReason(unexplained[1], unexplained[0]);
  const job = failures.length === 0 ? findFailedJob(log) : undefined;
  return job && missingStartReason(job);
}
