import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { UsageError } from "../errors.js";

const programNames = ["chromium", "google-chrome"];

/** The Chromium that pullrig's own tests open the HTML report in. */
export function findBrowser({ PULLRIG_CHROMIUM, PATH = "" } = process.env): string | undefined {
  if (PULLRIG_CHROMIUM) {
    if (existsSync(PULLRIG_CHROMIUM)) return PULLRIG_CHROMIUM;
    throw new UsageError(`PULLRIG_CHROMIUM is ${PULLRIG_CHROMIUM}, which does not exist. Give a browser's full path.`);
  }
  const folders = PATH.split(delimiter).filter(Boolean);
  return programNames.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}
