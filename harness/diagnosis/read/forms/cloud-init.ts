import { posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { UsageError } from "../../../support/errors.js";
import type { YamlValue } from "../../../formats/yaml.js";
import { addedCasFolder } from "../../trust-store.js";
import type { Intake } from "../intake.js";
import { Budget, LimitError, pastLimit, sizeInWords, type ReadLimits } from "../limits.js";
import { skim } from "../text.js";
import { Root } from "../tree/root.js";
import { heldTree, type HeldFile } from "../tree/tree.js";
import { hasKey, type Form } from "./form.js";
import { documentsOf } from "./wrapper.js";

function fromBase64(text: string, where: string): Buffer {
  if (/[^\w\s+/=-]/.test(text)) throw new UsageError(`${where}: the content is not base64, as its encoding says.`);
  return Buffer.from(text, "base64");
}

function gunzip(bytes: Buffer, where: string, limits: ReadLimits): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: limits.fileBytes });
  } catch (error) {
    if (error instanceof RangeError) throw pastLimit(where, `it unpacks to over ${sizeInWords(limits.fileBytes)}`);
    throw new UsageError(`${where}: the content is not whole gzip data, as its encoding says.`);
  }
}

function contentOf(entry: YamlValue, limits: ReadLimits): Buffer {
  const content = entry.get("content");
  const encoding = entry.get("encoding");
  const steps = (encoding.text() ?? "text/plain").trim().toLowerCase();
  if (!/^(text\/plain|gz(ip)?|(gz(ip)?\+)?b(ase)?64)$/.test(steps)) {
    throw new UsageError(`${encoding.where}: the encoding is none of b64, gzip, gz+b64 and text/plain.`);
  }
  const text = content.text() ?? "";
  const bytes = content.isBinary || steps.endsWith("64") ? fromBase64(text, content.where) : Buffer.from(text);
  return steps.startsWith("gz") ? gunzip(bytes, content.where, limits) : bytes;
}

const inTrustFolder = /^\/usr\/local\/share\/ca-certificates\/|^\/etc\/pki\/.*\/anchors\//;
const updatesBundle = /^[^#]*(update-ca-(certificates|trust)|dpkg-reconfigure.*ca-certificates|trust\W+anchor)/;

/** The CAs of `ca_certs`, at the paths that cloud-init gives them on Debian and Ubuntu. */
function trustedCas(documents: YamlValue[], intake: Intake): [string, HeldFile][] {
  const sections = documents.flatMap((document) => [document.get("ca_certs"), document.get("ca-certs")]);
  for (const removal of sections.flatMap((section) => [section.get("remove_defaults"), section.get("remove-defaults")]))
    if (removal.isTrue()) intake.unusable.push(`${removal.where} (the removal of the system's own CAs)`);
  return sections
    .flatMap((section) => section.get("trusted").items())
    .map((ca, index) => [
      `${addedCasFolder}/cloud-init-ca-cert-${index + 1}.crt`,
      { content: Buffer.from(ca.text() ?? ""), source: ca.where },
    ]);
}

export const cloudInit: Form = {
  recognises: (file) => hasKey(file, "write_files") || (hasKey(file, "ca[_-]certs") && hasKey(file, "trusted")),

  read(file, intake) {
    const files = new Map<string, HeldFile>();
    const deferredPaths = new Set<string>();
    const budget = new Budget(intake.limits);
    const documents = documentsOf(file, intake);
    const entries = documents.flatMap((document) => document.get("write_files").items());
    const deferred = (entry: YamlValue): number => Number(entry.get("defer").isTrue());
    for (const entry of entries.sort((a, b) => deferred(a) - deferred(b))) {
      const written = entry.get("path").text()?.trim();
      if (!written) {
        intake.problem(entry.where, "this entry of write_files has no path.");
        continue;
      }
      const path = posix.resolve("/", written);
      const earlier = entry.get("append").isTrue() ? files.get(path) : undefined;
      let content: Buffer;
      try {
        content = contentOf(entry, intake.limits);
      } catch (error) {
        if (!(error instanceof UsageError) || error instanceof LimitError) throw error;
        intake.refusal(error);
        continue;
      }
      budget.spend(entry.where, (earlier?.content.length ?? 0) + content.length);
      if (entry.get("append").isTrue() && !earlier) {
        intake.note("assumptions", `${entry.where} appends to ${path}, which is assumed to be empty until then.`);
      }
      if (earlier) content = Buffer.concat([earlier.content, content]);
      files.set(path, { content, source: earlier?.source ?? entry.where });
      if (deferred(entry)) deferredPaths.add(path);
    }
    const trusted = trustedCas(documents, intake);
    const root = new Root(heldTree(file.label, new Map([...files, ...trusted])), "", intake.limits);
    intake.roots.push(root);

    // A script that the user data writes may run the update too.
    const texts = [file.lines, ...[...files.values()].map(({ content }) => skim(content))];
    if (!texts.flat().some((line) => updatesBundle.test(line))) {
      // ca_certs updates the bundle after write_files, and before the deferred files.
      const missed = [...(trusted.length > 0 ? deferredPaths : files.keys())].filter((path) =>
        inTrustFolder.test(path),
      );
      for (const path of missed) {
        root.notInBundle.add(path);
        intake.note(
          "assumptions",
          `${file.label} writes ${path} and does not then update the trust store. It is assumed that nothing else updates it.`,
        );
      }
    }
    intake.note("assumptions", `The runtime is assumed to start after ${file.label} has written its files.`);
    intake.note("ignored", `${file.label}: everything except write_files and ca_certs. Its commands are never run`);
    const commands = documents.flatMap((document) => ["bootcmd", "runcmd"].flatMap((key) => document.get(key).items()));
    for (const { line, where } of commands)
      if (/proxy/i.test(file.lines[line - 1] ?? "")) intake.unusable.push(`${where} (a command, which is never run)`);
  },
};
