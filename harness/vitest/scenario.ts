import { expect, TestRunner } from "vitest";
import { semver } from "../support/libraries.js";
import { requireKnownOptions, UsageError } from "../support/errors.js";
import { Redactor } from "../formats/secrets/redactor.js";
import { anyVersion } from "../evidence/results.js";
import type {
  Modifiers,
  ScenarioBody,
  ScenarioContext,
  ScenarioDefinition,
  ScenarioOptions,
} from "../lab/definition.js";
import { registerStandalone } from "./standalone.js";

/** Set while `pullrig run` loads a file. Under plain vitest, a scenario registers its own tests. */
let collecting: { path: string; definitions: ScenarioDefinition[] } | undefined;

function checkOptions(name: string, options: ScenarioOptions): void {
  requireKnownOptions(`The scenario "${name}"`, options, ["containerd", "about", "slow"]);
  const { containerd, about } = options;
  if (about) requireKnownOptions(`"about" of "${name}"`, about, ["code", "cause", "fix", "report"]);
  if (containerd !== undefined && containerd !== anyVersion && !semver().validRange(containerd)) {
    throw new UsageError(`"${name}" has containerd: "${containerd}". Give a version range such as ">=1.6", or "any".`);
  }
}

type Rest<Body> = [body: Body] | [options: ScenarioOptions, body: Body];
type RowBody<Row extends readonly unknown[]> = (...args: [...Row, ScenarioContext]) => Promise<void> | void;

interface Define<Body> {
  (name: string, body: Body): void;
  (name: string, options: ScenarioOptions, body: Body): void;
}

export interface ScenarioFunction extends Define<ScenarioBody> {
  /** Skips the file's other scenarios. It is an error in CI. */
  readonly only: ScenarioFunction;
  /** Reports the scenario's cells as skipped. */
  readonly skip: ScenarioFunction;
  /** A cell passes if the scenario fails, and fails if it passes. A rig error stays a rig error. */
  readonly fails: ScenarioFunction;
  /** Defines a scenario for each row, named as by vitest's `test.each`. The function gets the row, then the context. */
  each<Row extends readonly [unknown, ...unknown[]]>(rows: readonly Row[]): Define<RowBody<Row>>;
  each<Row>(rows: readonly Row[]): Define<RowBody<Row extends readonly unknown[] ? Row : [Row]>>;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  each(table: TemplateStringsArray, ...values: unknown[]): Define<RowBody<[Record<string, any>]>>;
}

function argumentsOf<Body>(name: string, rest: Rest<Body>): [ScenarioOptions, Body] {
  const [options, body] = rest.length === 1 ? [{}, rest[0]] : rest;
  if (typeof name !== "string" || !name.trim() || typeof body !== "function") {
    throw new UsageError(
      "A scenario needs a name and a function: scenario(name, [options,] async ({ lab }) => { … }).",
    );
  }
  checkOptions(name, options);
  return [options, body];
}

function define(modifiers: Modifiers, name: string, options: ScenarioOptions, body: ScenarioBody): void {
  const path = collecting?.path ?? expect.getState().testPath ?? "";
  const definition = { path, name: new Redactor().redact(name), options, body, ...modifiers };
  if (!collecting) return registerStandalone(definition);
  if (collecting.definitions.some((other) => other.name === definition.name)) {
    throw new UsageError(`Two scenarios are named "${definition.name}". Results are keyed by name, so rename one.`);
  }
  collecting.definitions.push(definition);
}

function defineEach(modifiers: Modifiers, table: unknown[], template: string, rest: Rest<RowBody<unknown[]>>): void {
  const [options, body] = argumentsOf(template, rest);
  if (!Array.isArray(table[0]) || table[0].length === 0) {
    throw new UsageError(`scenario.each() has no rows for "${template}". Give it an array with at least one.`);
  }
  // vitest reads the table and fills in the names. The function that it makes for a row gives that row back.
  const collector = TestRunner.createTaskCollector((name: string, ...args: unknown[]) => {
    const rowOf = args.find((arg) => typeof arg === "function") as () => unknown[];
    define(modifiers, name, options, (context) => body(...rowOf(), context));
  });
  Reflect.apply(collector.each, collector, table)(template, (...row: unknown[]) => row);
}

function scenarioWith(modifiers: Modifiers): ScenarioFunction {
  const one = (name: string, ...rest: Rest<ScenarioBody>): void => define(modifiers, name, ...argumentsOf(name, rest));
  const each =
    (...table: unknown[]) =>
    (name: string, ...rest: Rest<RowBody<unknown[]>>) =>
      defineEach(modifiers, table, name, rest);
  const adding = (more: Modifiers): PropertyDescriptor => ({ get: () => scenarioWith({ ...modifiers, ...more }) });
  return Object.defineProperties(one, {
    each: { value: each },
    only: adding({ only: true }),
    skip: adding({ skip: "It is marked with scenario.skip." }),
    fails: adding({ fails: true }),
  }) as ScenarioFunction;
}

/** Defines a scenario. It runs once on each containerd version, each time in a lab of its own. */
export const scenario = scenarioWith({});

export async function collectScenarios(
  path: string,
  load: (path: string) => Promise<unknown>,
): Promise<ScenarioDefinition[]> {
  const definitions: ScenarioDefinition[] = [];
  collecting = { path, definitions };
  await load(path).finally(() => (collecting = undefined));
  if (!definitions.some(({ only }) => only)) return definitions;
  const skip = "Another scenario in its file is marked with scenario.only.";
  return definitions.map((definition) => (definition.only ? definition : { skip, ...definition }));
}
