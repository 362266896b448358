// All that depends on how vitest is made inside. It holds for vitest 4 and 5, and test/package.test.ts runs both.
import { chai, TestRunner, type RunnerTestCase, type SerializedConfig } from "vitest";

/** A failure as vitest records it: a plain object, whose `actual` and `expected` are already printed. */
export interface RecordedError {
  message: string;
  stack?: string;
  actual?: string;
  expected?: string;
}

/** The fields in which an `expect` leaves work for the end of its test. */
export interface AssertingTask {
  result: { errors: { push(error: RecordedError): void } };
  promises: Promise<unknown>[];
  onFinished: (() => void)[];
}

interface SnapshotClient {
  setup(file: string, options: SerializedConfig["snapshotOptions"]): Promise<void>;
  finish(file: string): Promise<{ added: number; updated: number }>;
  skipTest(file: string, testName: string): void;
  getSnapshotState(file: string): { getUncheckedKeys(): string[] };
}

export function vitestConfig(): SerializedConfig {
  return (Reflect.get(globalThis, "__vitest_worker__") as { config: SerializedConfig }).config;
}

/** The one store that every snapshot matcher uses. */
export function snapshotClient(): SnapshotClient {
  return Reflect.get(new TestRunner(vitestConfig()), "snapshotClient") as SnapshotClient;
}

/** A test for `createExpect()` that has the real one's name, but keeps its failures from vitest. */
export function standInFor(task: RunnerTestCase, filepath: string, fields: AssertingTask): RunnerTestCase {
  return { ...task, ...fields, file: { ...task.file, filepath } } as unknown as RunnerTestCase;
}

/** Lets an assertion be tied to a test only if `allowed` says so. One that is tied to none can only throw. */
export function restrictTestOfAssertions(allowed: (task: RunnerTestCase) => boolean): void {
  type WithTest = (this: object, task: RunnerTestCase) => object;
  const restrict = (withTest: WithTest): WithTest =>
    function (task) {
      return allowed(task) ? withTest.call(this, task) : this;
    };
  chai.util.overwriteMethod(chai.Assertion.prototype, "withTest", restrict);
}
