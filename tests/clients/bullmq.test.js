import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { FlowProducer, Queue, QueueEvents, Worker } from "bullmq";
import { address as connection, range, waitUntil } from "./support.js";

function closing(t, resource) {
  t.after(() => resource.close());
  return resource;
}

const openQueue = (t) => closing(t, new Queue(t.name, { connection }));

// Returns the jobs in the order of completion, once `count` are done and nothing else is left in the queue.
async function work(t, queue, count, process, { workers = 1, ...options } = {}) {
  const completed = [];
  const errors = [];
  for (let started = 0; started < workers; started++) {
    const worker = closing(t, new Worker(queue.name, process, { connection, ...options }));
    worker.on("completed", (job) => completed.push(job));
    worker.on("error", (error) => errors.push(error));
  }
  await waitUntil(() => completed.length >= count || errors.length > 0);
  assert.deepEqual(errors, []);
  assert.equal(await queue.getJobCountByTypes("waiting", "active", "delayed", "prioritized", "waiting-children"), 0);
  assert.equal(await queue.getCompletedCount(), count);
  assert.equal(new Set(completed.map((job) => job.id)).size, count);
  return completed;
}

test("competing workers run each job exactly once", async (t) => {
  const queue = openQueue(t);
  await queue.addBulk(range(300).map((number) => ({ name: "double", data: { number, text: "é\n😀" } })));
  const runs = range(300).fill(0);
  const process = async ({ data }) => {
    runs[data.number]++;
    return [data.number * 2, data.text];
  };
  const jobs = await work(t, queue, 300, process, { workers: 3, concurrency: 8 });
  assert.deepEqual(runs, range(300).fill(1));
  for (const job of jobs) assert.deepEqual(job.returnvalue, [job.data.number * 2, "é\n😀"]);
});

test("delayed jobs run in order and not early", async (t) => {
  const queue = openQueue(t);
  const timestamp = Date.now();
  await queue.addBulk([300, 100, 200].map((delay) => ({ name: `${delay}`, opts: { delay, timestamp } })));
  const jobs = await work(t, queue, 3, async () => Date.now());
  assert.deepEqual(
    jobs.map((job) => job.name),
    ["100", "200", "300"],
  );
  for (const job of jobs) assert.ok(job.returnvalue >= job.timestamp + Number(job.name));
});

test("prioritised jobs run by priority, then by arrival", async (t) => {
  const queue = openQueue(t);
  const priorities = { a: 5, b: 1, c: 2_000_000, d: 5, e: 1 };
  await queue.addBulk(Object.entries(priorities).map(([name, priority]) => ({ name, opts: { priority } })));
  const jobs = await work(t, queue, 5, async () => {});
  assert.equal(jobs.map((job) => job.name).join(""), "beadc");
});

test("a failing job is retried until it succeeds or runs out of attempts", async (t) => {
  const queue = openQueue(t);
  const backoff = { type: "exponential", delay: 5 };
  const hopeless = await queue.add("hopeless", {}, { attempts: 1 });
  await queue.add("flaky", {}, { attempts: 5, backoff });
  const [flaky] = await work(t, queue, 1, async (job) => {
    if (job.name === "hopeless" || job.attemptsMade < 2) throw new Error("not this time");
  });
  assert.equal(flaky.attemptsMade, 3);
  assert.equal((await queue.getJob(hopeless.id)).failedReason, "not this time");
  assert.equal(await queue.getFailedCount(), 1);
});

test("a flow's parents run after their children and see their results", async (t) => {
  const queue = openQueue(t);
  const node = (name, ...children) => ({ name, queueName: queue.name, children });
  const flows = closing(t, new FlowProducer({ connection }));
  await flows.add(node("root", node("left", node("a"), node("b")), node("right", node("c"))));
  const countNodes = async (job) => Object.values(await job.getChildrenValues()).reduce((sum, each) => sum + each, 1);
  const jobs = await work(t, queue, 6, countNodes, { concurrency: 3 });
  const sizes = Object.fromEntries(jobs.map((job) => [job.name, job.returnvalue]));
  assert.deepEqual(sizes, { a: 1, b: 1, c: 1, left: 3, right: 2, root: 6 });
});

test("an idle worker wakes for a new job, and its events reach a listener", async (t) => {
  const queue = openQueue(t);
  const events = closing(t, new QueueEvents(queue.name, { connection, lastEventId: "0" }));
  const worker = closing(t, new Worker(queue.name, async (job) => job.data.toUpperCase(), { connection }));
  await worker.waitUntilReady();
  const completion = once(events, "completed");
  const job = await queue.add("shout", "hello");
  const [event] = await completion;
  assert.deepEqual([event.jobId, event.returnvalue], [job.id, "HELLO"]);
  assert.equal((await queue.getWorkers()).length, 1);
});

test("a duplicate is dropped, and obliterate empties the queue", async (t) => {
  const queue = openQueue(t);
  for (const name of ["first", "second"]) await queue.add(name, {}, { deduplication: { id: "same" } });
  assert.equal(await queue.getWaitingCount(), 1);
  await queue.obliterate();
  assert.equal(await queue.getWaitingCount(), 0);
});
