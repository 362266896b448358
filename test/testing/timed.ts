/** Does one stage of a long test, and prints the time that it took. */
export async function timed(stage, work) {
  const start = performance.now();
  const result = await work();
  console.log(`${stage}: ${Math.round((performance.now() - start) / 1000)} s`);
  return result;
}
