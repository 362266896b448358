import { describe } from "vitest";
import { examplesPassOn } from "../testing/examples.js";
import { nodeOf } from "../testing/newest-lts.js";

describe.for([
  [20, { vitest: 4, testcontainers: 11 }],
  [22, { vitest: 5, testcontainers: 11 }],
  [24, { testcontainers: 12 }],
  [26, { vitest: 4, testcontainers: 12 }],
])("on Node %i beside %j", ([major, peers]) => examplesPassOn(() => nodeOf(major), peers));
