import type { Readable } from "node:stream";
import type { LabRecord } from "../protocol.js";

export function noteAnswer(record: LabRecord, status: number): void {
  Object.assign(record, { answer: String(status), blocked: status >= 400, until: Date.now() });
}

/** Counts a body's bytes as they pass. */
export function noteBody(record: LabRecord, body: Readable): void {
  body.on("data", (chunk: Buffer) => {
    Object.assign(record, { bytes: (record.bytes ?? 0) + chunk.length, until: Date.now() });
  });
}
