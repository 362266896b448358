import { recordsIn, unwrapped } from "./records.js";

/** A journal entry in which systemd says that it ignored a line. */
export interface Complaint {
  message: string;
  line: number;
}

const wording =
  /(?:(?<!\S)\/\S+: )?(?:Invalid environment assignment|Ignoring invalid environment|Failed to resolve (?:unit )?specifiers|Assignment outside of section|Unknown (?:key|lvalue|section)|Missing '='|Invalid (?:syntax|section header)|Ignoring unknown escape|Failed to load environment files).*/;
const mayComplain = /ignoring|invalid section|environment/i;

/** Every entry in which systemd refuses a line that concerns a proxy or containerd. */
export function findComplaints(log: string): Complaint[] {
  const complaints: Complaint[] = [];
  for (const { line, parts } of recordsIn(log)) {
    if (!parts.some((part) => mayComplain.test(part)) && parts.length === 1) continue;
    const message = unwrapped(parts)
      .map((text) => wording.exec(text)?.[0])
      .find(Boolean);
    if (!message || !/(?<![a-z]-)proxy|https?-proxy|containerd.{0,500}(section|environment)/i.test(message)) continue;
    complaints.push({ message, line });
  }
  return complaints;
}
