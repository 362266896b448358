import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../../test/testing/cli.js";
import { findBrowser } from "./browser.js";

test.for([
  "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "bin/google-chrome-stable",
  "bin/chromium-browser",
])("a browser at %s is found", (path, context) => {
  const HOME = project(context, { [path]: "" });
  expect(findBrowser({ HOME, PATH: join(HOME, "bin") })).toBe(join(HOME, path));
});
