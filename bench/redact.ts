// Whether the search for secrets takes time in proportion to the text, and to what it has learnt.
import { placesInKeptLines } from "../harness/formats/secrets/places.js";
import { redact, Redactor } from "../harness/formats/secrets/redactor.js";
import { markdownTable, median } from "./table.js";

const [few, many] = [2500, 20_000];
/** For each piece of the input, linear work gives 1, and quadratic work 8. */
const highestRatio = 3;

const lines = (count: number, line: (index: number) => string): string[] =>
  Array.from({ length: count }, (_, index) => line(index));

function learnAndRedact(text: string): void {
  const redactor = new Redactor();
  redactor.add("aaaaaaab");
  redactor.learnFrom(text);
  redactor.redact(text);
  redact(text);
}

/** Each repeats the start of some pattern, and never gives its end. */
const pieces = [
  ...["a", "%25", "\\", "a@", "http://a:", "token=", 'token="', "a --token ", " -u '", "login -p ", "echo a |"],
  ...["+ echo a\n", "--password-stdin <<", "htpasswd -b ", "ExecStart=\\\n", "[host.a.header]\n"],
];

const shapes: Record<string, (count: number) => void> = {
  "Commented lines of `/etc/hosts`"(count) {
    const text = lines(count, (index) => `10.0.0.1 h${index} # added for ticket ${index}.`).join("\n");
    const redactor = new Redactor();
    redactor.learn(placesInKeptLines(text), text.replace(/#.*/g, ""));
    redactor.redact(text);
  },
  "Different passwords": (count) => learnAndRedact(lines(count, (index) => `GH_PAT=hunter${index}x`).join("\n")),
  "Learning and masking in turns"(count) {
    const redactor = new Redactor();
    for (const secret of lines(count, (index) => `hunter${index}x`)) {
      redactor.add(secret);
      redactor.redact(`saw ${secret}`);
    }
  },
  "Words of one command": (count) => new Redactor().learnFromWords(lines(count, (index) => `TOKEN=a ${index}`)),
  ...Object.fromEntries(
    pieces.map((piece) => [
      `\`${piece.replaceAll("\n", "\\n").replace("|", "\\|")}\``,
      (count: number) => learnAndRedact(`-x ${piece.repeat(count)}`),
    ]),
  ),
};

/** Processor time, which other work on the machine disturbs less than it does the clock. */
function millisecondsFor(work: () => void): number {
  const times = [0, 1, 2].map(() => {
    const start = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000;
  });
  return median(times);
}

export function benchRedact(): Promise<boolean> {
  const rows = Object.entries(shapes).map(([name, work]) => {
    const small = millisecondsFor(() => {
      for (let done = 0; done < many; done += few) work(few);
    });
    const large = millisecondsFor(() => work(many));
    return { name, small, large, ratio: large / small };
  });
  console.log(
    markdownTable(
      ["Input", `${many / few} times ${few}, ms`, `${many} at once, ms`, "Ratio"],
      rows.map(({ name, small, large, ratio }) => [name, small.toFixed(0), large.toFixed(0), ratio.toFixed(1)]),
    ),
  );
  return Promise.resolve(rows.every(({ ratio }) => ratio <= highestRatio));
}
