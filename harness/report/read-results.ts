import { readFile, stat } from "node:fs/promises";
import { z } from "zod";
import { messageOf, UsageError } from "../support/errors.js";
import type { Results } from "../evidence/results.js";
import { decodeText } from "../formats/text.js";
import { resultsFileAt } from "./earlier-results.js";
import { resultsSchema } from "./results-schema.js";

const maxMegabytes = 500;
const problemsShown = 5;
const nextStep = "Give a results.json that `pullrig run` or `pullrig merge` wrote.";

async function readText(path: string): Promise<string> {
  try {
    const stats = await stat(path);
    if (stats.size > maxMegabytes * 1024 ** 2) throw new Error(`it is over the limit of ${maxMegabytes} MB`);
    const bytes = await readFile(path);
    return decodeText(bytes);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT")
      throw new UsageError(`There is no file ${path}. ${nextStep}`);
    throw new UsageError(`${path} cannot be read (${messageOf(error)}). ${nextStep}`);
  }
}

function parseJson(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's message may quote the file, which could be any file, with secrets in it.
    const place = /at position \d+/.exec(messageOf(error))?.[0];
    if (text.trim() === "") throw new UsageError(`${path} is empty. Copy it again, or repeat its run.`);
    if (!text.trimStart().startsWith("{")) throw new UsageError(`${path} is not JSON. ${nextStep}`);
    throw new UsageError(
      `${path} is not valid JSON${place ? ` ${place}` : ""}, and may be cut short. Copy it again, or repeat its run.`,
    );
  }
}

/** Reads a results.json, or the one in a folder. Unknown fields are kept, and absent optional ones are filled in. */
export async function readResults(fileOrFolder: string): Promise<Results> {
  const path = resultsFileAt(fileOrFolder);
  const json = parseJson(path, await readText(path));
  const version = (json as { formatVersion?: unknown } | null)?.formatVersion;
  if (typeof version === "number" && version > 1) {
    throw new UsageError(`${path} has formatVersion ${version}, and this pullrig reads only 1. Update pullrig.`);
  }
  const { data, error } = resultsSchema.safeParse(json);
  if (data) return data;
  const problems = error.issues
    .slice(0, problemsShown)
    .map((issue) => `  ${z.core.toDotPath(issue.path) || "the file"}: ${issue.message}`);
  throw new UsageError([`${path} does not hold pullrig's results:`, ...problems, nextStep].join("\n"));
}
