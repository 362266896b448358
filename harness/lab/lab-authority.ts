// Making a CA needs the X.509 library, which takes a fifth of a second to load. So one is kept for later runs.
// Nothing but the lab's own containers trusts it.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import type { KeyPair } from "../../proxy/certificate-authority.js";
import { newAuthority } from "../../proxy/certificates.js";
import { cachePath } from "../support/paths.js";
import { ownerOnly, writeWhole } from "../support/write-whole.js";

const longestUseMs = 30 * 86_400_000;

/** Throws if the file is missing or damaged. */
async function readKept(path: string): Promise<KeyPair | undefined> {
  const { key, cert } = JSON.parse(await readFile(path, "utf8")) as KeyPair;
  const certificate = new X509Certificate(cert);
  const age = Date.now() - Date.parse(certificate.validFrom);
  const isUsable = age > 0 && age < longestUseMs && certificate.checkPrivateKey(createPrivateKey(key));
  return isUsable ? { key, cert } : undefined;
}

async function keep(path: string, authority: KeyPair): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeWhole(path, (file) => pipeline([JSON.stringify(authority)], file), ownerOnly);
}

/** The CA that nodes trust. */
export async function labAuthority(): Promise<KeyPair> {
  const path = cachePath("lab-ca.json");
  const kept = await readKept(path).catch(() => undefined);
  if (kept) return kept;
  const authority = await newAuthority("pullrig lab CA");
  // A read-only home only makes the next run slower.
  await keep(path, authority).catch(() => undefined);
  return authority;
}
