import { zipSync, type Zippable } from "fflate";

const unix = 3;
const linkMode = 0o120777;

export function zipOf(files: Record<string, string | Buffer | { link: string }>): Buffer {
  const entries: Zippable = {};
  for (const [name, content] of Object.entries(files)) {
    const isLink = typeof content === "object" && "link" in content;
    entries[name] = isLink ? [Buffer.from(content.link), { os: unix, attrs: linkMode << 16 }] : Buffer.from(content);
  }
  return Buffer.from(zipSync(entries));
}
