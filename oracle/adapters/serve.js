// The loop of an adapter: one reply to each request, whatever goes wrong.
const readline = require('node:readline');

/** @typedef {Record<string, any>} Json */

/**
 * @param {Record<string, (request: Json) => any>} ops Each gives its observation, or nothing.
 * @param {(error: any) => string | undefined} refusalIn Names the queue's own refusals. Any other error is the adapter's.
 */
module.exports = async function serve(ops, refusalIn) {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    const carryOut = async () => ops[request.op](request);
    const reply = await carryOut().catch((error) => ({ error: refusalIn(error) ?? 'adapter', detail: String(error) }));
    console.log(JSON.stringify({ re: request.seq, ...reply }));
  }
  process.exit();
};
