// A saved mail with its attachments, or cloud-init's user data in several parts.
import { posix } from "node:path";
import { messageOf, UsageError } from "../../../support/errors.js";
import { decodeText } from "../../../formats/text.js";
import type { Intake } from "../intake.js";
import { pastLimit, sizeInWords } from "../limits.js";
import { mentionsPull } from "../node/summary.js";
import { inputFile, type InputFile } from "./form.js";

export function isMime({ lines }: InputFile): boolean {
  const headers = lines.slice(0, Math.max(0, lines.indexOf("")));
  return /^(From |[\w-]+: )/.test(headers[0] ?? "") && headers.some((line) => /^Content-Type: *\w+\//i.test(line));
}

/** Each part is an input of its own, and counts its own lines. */
export async function mimeParts({ label, path, content }: InputFile, intake: Intake): Promise<InputFile[]> {
  const { mimeBytes } = intake.limits;
  if (content.length > mimeBytes) throw pastLimit(label, `it is larger than ${sizeInWords(mimeBytes)}`);
  const message = decodeText(content).replace(/\r\n?/g, "\n");
  const { default: PostalMime } = await import("postal-mime");
  const { text, html, attachments } = await PostalMime.parse(message).catch((error: unknown) => {
    throw new UsageError(`${label}: it is not valid MIME (${messageOf(error)}). Save its parts as files.`);
  });
  const part = (name: string, bytes: Buffer): InputFile =>
    inputFile(`${label} (${name})`, posix.join(path, posix.basename(name)), bytes);
  const parts = text ? [part("its text", Buffer.from(text))] : [];
  if (!text && html && mentionsPull(Buffer.from(html))) intake.unusable.push(`${label} (a mail in HTML only)`);
  for (const [index, { filename, mimeType, content: bytes }] of attachments.entries()) {
    const file = part(filename ?? `part ${index + 1}`, Buffer.from(bytes as ArrayBuffer));
    if (!/^text\/(x-shellscript|cloud-boothook)/.test(mimeType)) parts.push(file);
    else if (mentionsPull(file.content)) intake.unusable.push(`${file.label} (a script, which is never run)`);
  }
  return parts;
}
