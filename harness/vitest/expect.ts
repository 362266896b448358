// vitest's own `expect` takes the test that started last for the current one, which is wrong when cells overlap.
import { AsyncLocalStorage } from "node:async_hooks";
import { createExpect, expect as sharedExpect, type ExpectStatic, type RunnerTestCase, type TestContext } from "vitest";
import { RigError, UsageError } from "../support/errors.js";
import type { PlannedCell } from "../lab/definition.js";
import { restrictTestOfAssertions, standInFor, type AssertingTask, type RecordedError } from "./internals.js";
import { softly } from "./soft.js";

const currentCell = new AsyncLocalStorage<{ expect: ExpectStatic; task: RunnerTestCase }>();
const currentExpect = (): ExpectStatic => currentCell.getStore()?.expect ?? sharedExpect;

const needingTheirCell = ["soft", "poll", "assertions", "hasAssertions"];
const callOn = (target: ExpectStatic, method: string, args: unknown[]): unknown =>
  Reflect.apply(Reflect.get(target, method), target, args);

/** vitest's `expect`. Within a scenario, its soft failures, counts and snapshots belong to the cell that calls it. */
export const expect: ExpectStatic = new Proxy(sharedExpect, {
  apply: (_target, _this, args) => Reflect.apply(currentExpect(), undefined, args),
  get: (target, key: string) =>
    [...needingTheirCell, "getState", "setState"].includes(key)
      ? (...args: unknown[]) => callOn(currentExpect(), key, args)
      : Reflect.get(target, key),
});

// What vitest's own `expect` would charge to another cell, or to none, fails in a scenario.
restrictTestOfAssertions((task) => task === (currentCell.getStore()?.task ?? task));
for (const method of needingTheirCell) {
  const original = Reflect.get(sharedExpect, method);
  Reflect.set(sharedExpect, method, (...args: unknown[]) => {
    if (!currentCell.getStore()) return Reflect.apply(original, sharedExpect, args);
    throw new UsageError(`In a scenario, expect.${method}() needs the \`expect\` from "pullrig", not vitest's.`);
  });
}

function revive({ message, stack, actual, expected }: RecordedError): Error {
  return Object.assign(new Error(message), { stack, actual, expected });
}

/** `.resolves` wraps a rejection in an error of its own, and a broken lab must not pass for a failed expectation. */
function rigErrorIn(error: unknown): RigError | undefined {
  if (error instanceof RigError) return error;
  return error instanceof Error ? rigErrorIn(error.cause) : undefined;
}

function addSnapshotAdvice(error: unknown): void {
  if (!(error instanceof Error) || !/Snapshot `.*` mismatched$/.test(error.message)) return;
  const isMissing = Reflect.get(error, "expected") === undefined;
  error.message = isMissing
    ? error.message.replace(/mismatched$/, "is missing. Run with --update to write it, and commit it.")
    : `${error.message}. If the change is right, run with --update.`;
}

/** The checks that vitest makes when a test's function has returned. */
async function finishAssertions(own: ExpectStatic, { promises, onFinished }: AssertingTask): Promise<void> {
  while (promises.length > 0) await Promise.all(promises.splice(0));
  for (const requireAwaited of onFinished) requireAwaited();
  const { assertionCalls, ...wanted } = own.getState();
  if ((wanted.expectedAssertionsNumber ?? assertionCalls) !== assertionCalls) {
    throw wanted.expectedAssertionsNumberErrorGen?.();
  }
  if (wanted.isExpectingAssertions && assertionCalls === 0) throw wanted.isExpectingAssertionsError;
}

/**
 * The same cell, with an `expect` of its own. Its scenario throws whatever vitest would have held against the test, so
 * that all of it is in the cell's verdict. `snapshotFile` names the snapshots that it uses.
 */
export function withOwnExpect(
  cell: PlannedCell,
  context: TestContext,
  snapshotFile = context.task.file.filepath,
): PlannedCell {
  const body: PlannedCell["definition"]["body"] = async (scenarioContext) => {
    const found = new Set<unknown>();
    let onSoftFailure = (error: unknown): void => void found.add(error);
    const errors = { push: (error: RecordedError) => onSoftFailure(revive(error)) };
    const fields: AssertingTask = { result: { errors }, promises: [], onFinished: [] };
    const task = standInFor(context.task, snapshotFile, fields);
    const own = createExpect(task);
    own.soft = (value, message) => softly(own(value, message), (error) => onSoftFailure(error));
    try {
      await currentCell.run({ expect: own, task }, () => cell.definition.body(scenarioContext));
      await finishAssertions(own, fields);
    } catch (error) {
      found.add(error);
    }
    // From now on it is a loose error, which overturns a pass.
    onSoftFailure = (error) => void Promise.reject(error);
    // vitest's `expect.requireAssertions` setting goes by this count.
    context.expect.setState({ assertionCalls: own.getState().assertionCalls });

    const failures = [...found];
    if (failures.length === 0) return;
    failures.forEach(addSnapshotAdvice);
    const all = failures.length > 1 && new AggregateError(failures, `${failures.length} expectations failed.`);
    throw failures.map(rigErrorIn).find(Boolean) ?? (all || failures[0]);
  };
  return { ...cell, definition: { ...cell.definition, body } };
}
