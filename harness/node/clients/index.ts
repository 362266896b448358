import type { Client } from "./client.js";
import { pullByCri } from "./cri.js";
import { pullByCtr } from "./ctr.js";

export const clients = { cri: pullByCri, ctr: pullByCtr } satisfies Record<string, Client>;

export type ClientName = keyof typeof clients;
