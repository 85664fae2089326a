// The benchmark's BullMQ row: bullmq_load.js PORT JOBS. Prints jobs a second.
import assert from "node:assert/strict";
import { Queue, Worker } from "bullmq";

const [port, count] = process.argv.slice(2).map(Number);
const connection = { host: "127.0.0.1", port };
const BULK = 500;

const queue = new Queue("load", { connection, defaultJobOptions: { removeOnComplete: true } });
await queue.waitUntilReady();
const started = performance.now();

for (let first = 0; first < count; first += BULK) {
  const length = Math.min(BULK, count - first);
  await queue.addBulk(Array.from({ length }, (_, index) => ({ name: "double", data: { number: first + index } })));
}

const completed = [];
const worker = new Worker("load", async (job) => job.data.number * 2, { connection, concurrency: 50 });
await new Promise((resolve, reject) => {
  worker.on("completed", (job) => completed.push(job.data.number) === count && resolve());
  worker.on("failed", (_, error) => reject(error));
  worker.on("error", reject);
});

console.log(count / ((performance.now() - started) / 1000));
await Promise.all([worker.close(), queue.close()]);
assert.equal(new Set(completed).size, count);
