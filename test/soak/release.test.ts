import { test } from "vitest";
import { runReleasedScenarios } from "../testing/release.js";

test("the scenarios of the release at ee758a6 pass unchanged, on every version", (context) =>
  runReleasedScenarios(context, "1.4,1.6,1.7,2.1"));
