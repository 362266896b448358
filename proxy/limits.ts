export interface Limits {
  /** The size of a request's or a response's headers, 64 KiB by default. */
  headerBytes: number;
  /** How long a client may take to send a request's headers, 60 seconds by default. */
  headerMs: number;
  /** How long a DNS lookup and a connection may take together, 60 seconds by default. */
  connectMs: number;
  /** How long a connection may carry no byte, 15 minutes by default. */
  idleMs: number;
  /** How many records are kept, 10,000 by default. At the limit, the oldest finished one is dropped. */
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
