// A loose error is one that nothing awaits or catches: an unhandled rejection, or an exception in a callback.
import { AsyncLocalStorage } from "node:async_hooks";

type ErrorListener = (error: unknown) => void;

const events = ["unhandledRejection", "uncaughtException"] as const;
const owners = new AsyncLocalStorage<ErrorListener>();

/** Runs `work`. `owner` hears the loose errors of all that it starts, even after it has returned. */
export function owningLooseErrors<T>(owner: ErrorListener, work: () => T): T {
  return owners.run(owner, work);
}

/** Hands each loose error to its owner, or else to `onOwnerless`. Returns the function that stops this. */
export function catchLooseErrors(onOwnerless: ErrorListener): () => void {
  const handOver: ErrorListener = (error) => (owners.getStore() ?? onOwnerless)(error);
  for (const event of events) process.on(event, handOver);
  return () => events.forEach((event) => process.off(event, handOver));
}
