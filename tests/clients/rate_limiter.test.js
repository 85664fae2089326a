import assert from "node:assert/strict";
import { test } from "node:test";
import { RateLimiterRedis, RateLimiterRes } from "rate-limiter-flexible";
import { connectIoredis, range, waitUntil } from "./support.js";

const limiter = (t, options) => new RateLimiterRedis({ storeClient: connectIoredis(t), keyPrefix: t.name, ...options });

test("limiters on several connections share one allowance", async (t) => {
  const limiters = range(4).map(() => limiter(t, { points: 25, duration: 3600 }));
  const results = await Promise.allSettled(range(100).map((index) => limiters[index % 4].consume("user")));
  const refusals = results.filter(({ status }) => status === "rejected").map(({ reason }) => reason);
  assert.equal(refusals.length, 75);
  for (const refusal of refusals) {
    assert.ok(refusal instanceof RateLimiterRes);
    assert.ok(refusal.msBeforeNext > 0 && refusal.msBeforeNext <= 3_600_000);
  }
});

test("rewards, blocks and deletion change the allowance", async (t) => {
  const limits = limiter(t, { points: 5, duration: 3600 });
  await limits.consume("user", 4);
  assert.equal((await limits.reward("user", 2)).remainingPoints, 3);
  await limits.block("user", 3600);
  await assert.rejects(limits.consume("user"), RateLimiterRes);
  assert.equal(await limits.delete("user"), true);
  assert.equal((await limits.consume("user")).remainingPoints, 4);
});

test("the allowance comes back when the window ends", async (t) => {
  const limits = limiter(t, { points: 1, duration: 1 });
  await limits.consume("user");
  await waitUntil(async () => (await limits.get("user")) === null);
  assert.equal((await limits.consume("user")).consumedPoints, 1);
});
