export interface Limits {
  /** The size of a request's or a response's head. */
  headerBytes: number;
  /** How long a client may take to send a request's head. */
  headerMs: number;
  /** How long a look-up and a dial may take together. */
  connectMs: number;
  /** How long a connection may carry no byte. */
  idleMs: number;
  /** How many records are kept. */
  records: number;
}

// The times are well over containerd's own, so that its timers fire and not ours.
export const DEFAULT_LIMITS: Limits = {
  headerBytes: 64 * 1024,
  headerMs: 60_000,
  connectMs: 60_000,
  idleMs: 15 * 60_000,
  records: 10_000,
};
