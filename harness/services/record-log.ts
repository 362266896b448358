import type { LabRecord } from "./protocol.js";

const recordsKept = 10_000;

export function activeSince(since: number): (record: LabRecord) => boolean {
  return ({ at, until = at }) => until >= since;
}

/** A lab's newest records. A record may still be changed after it was added. */
export class LabRecordLog {
  private readonly records: LabRecord[] = [];

  add(record: LabRecord): LabRecord {
    if (this.records.push(record) > recordsKept) this.records.shift();
    return record;
  }

  since(time: number): LabRecord[] {
    return this.records.filter(activeSince(time));
  }
}
