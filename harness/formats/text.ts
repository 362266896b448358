import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** The one way from a user's bytes to text: the web's, which is UTF-8 unless a byte order mark says otherwise. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, "utf-8");
}

/** Neither systemd nor a runtime reads UTF-16, so it is a cause of failure in itself. */
export function utf16Encoding(bytes: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  const encoding = getBOMEncoding(bytes);
  return encoding === "utf-16le" || encoding === "utf-16be" ? encoding : undefined;
}

/** A UTF-16 file as it would be if saved as UTF-8. Any other is the very same buffer. */
export function asUtf8(content: Buffer): Buffer {
  return utf16Encoding(content) ? Buffer.from(decodeText(content)) : content;
}

export const curlyQuotes = /[“”„‟″‘’‚‛«»]/;
export const oddSpaces = /[\u00A0\u2000-\u200B\u202F\u2060\u3000]/;

export function plainQuotes(text: string): string {
  return text.replace(/[“”„‟″«»]/g, '"').replace(/[‘’‚‛]/g, "'");
}

export function plainSpaces(text: string): string {
  return text.replace(/[\uFEFF\u200B\u2060]/g, "").replace(new RegExp(oddSpaces, "g"), " ");
}

/** Undoes what a word processor or a web page does to pasted text. */
export function plainText(text: string): string {
  return plainSpaces(plainQuotes(text));
}

export function unquote(value: string): string {
  return /^(["']).*\1$/s.test(value) ? value.slice(1, -1) : value;
}

export function textLines(bytes: Uint8Array): string[] {
  return decodeText(bytes).split(/\r\n|\r|\n/);
}
