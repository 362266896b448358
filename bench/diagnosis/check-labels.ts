// Tests the rows and not the product. Usage: node dist/bench/diagnosis/check-labels.js [WORDS OF "SET: NAME"]...
import { Rig } from "../../harness/lab/rig.js";
import { exitStatus, messageOf } from "../../harness/support/errors.js";
import { checkLabel, roundTrips, type RoundTrip } from "./round-trips/index.js";
import { chosenBy, titleOf } from "./titles.js";

const filter = process.argv.slice(2);
const rows = chosenBy(filter, roundTrips);
if (rows.length === 0) {
  console.error(`No row has ${filter.join(" or ")} in its set or name.`);
  process.exit(exitStatus.usage);
}

const rig = new Rig();
async function check(row: RoundTrip): Promise<void> {
  try {
    console.log(`holds: ${titleOf(row)}\n  ${await checkLabel(rig, row)}`);
  } catch (error) {
    console.log(`FAILS: ${titleOf(row)}\n  ${messageOf(error)}`);
    process.exitCode = exitStatus.failed;
  }
}
await Promise.all(rows.map(check)).finally(() => rig.close());
