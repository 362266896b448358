import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { UsageError } from "../support/errors.js";

// Chrome comes first: Ubuntu's Chromium is a snap, which cannot open a report in /tmp.
const programNames = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser"];
const macApplications = ["Google Chrome", "Chromium"];

/** The Chrome or Chromium that pullrig's own tests open the HTML report in. */
export function findBrowser({ PULLRIG_CHROMIUM, PATH = "", HOME = "" } = process.env): string | undefined {
  if (PULLRIG_CHROMIUM) {
    if (existsSync(PULLRIG_CHROMIUM)) return PULLRIG_CHROMIUM;
    throw new UsageError(`PULLRIG_CHROMIUM is ${PULLRIG_CHROMIUM}, which does not exist. Give a browser's full path.`);
  }
  const folders = PATH.split(delimiter).filter(Boolean);
  const onPath = programNames.flatMap((name) => folders.map((folder) => join(folder, name)));
  const onMac = macApplications.flatMap((name) =>
    [HOME, ""].map((top) => `${top}/Applications/${name}.app/Contents/MacOS/${name}`),
  );
  return [...onPath, ...onMac].find((path) => existsSync(path));
}
