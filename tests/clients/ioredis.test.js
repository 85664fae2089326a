import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { connectIoredis, range } from "./support.js";

const TAKE = `
  local left = tonumber(redis.call('GET', KEYS[1])) - ARGV[1]
  if left < 0 then return redis.error_reply('SOLDOUT nothing left') end
  return redis.call('DECRBY', KEYS[1], ARGV[1])`;

function withScript(t, options) {
  const redis = connectIoredis(t, options);
  redis.defineCommand("take", { numberOfKeys: 1, lua: TAKE });
  return redis;
}

test("defineCommand never oversells to competing connections", async (t) => {
  const shoppers = range(5).map(() => withScript(t));
  await shoppers[0].set("stock", 30);
  const results = await Promise.allSettled(range(100).map((index) => shoppers[index % 5].take("stock", 1)));
  const sold = results.filter(({ status }) => status === "fulfilled").map(({ value }) => value);
  assert.deepEqual(
    sold.sort((a, b) => a - b),
    range(30),
  );
  assert.equal(results.filter(({ reason }) => reason?.message === "SOLDOUT nothing left").length, 70);
});

test("defineCommand recovers from SCRIPT FLUSH, and works in pipelines and transactions", async (t) => {
  const redis = withScript(t, { db: 3, keyPrefix: "shop:" });
  await redis.set("stock", 10);
  assert.equal(await redis.take("stock", 1), 9);
  await redis.script("FLUSH");
  assert.equal(await redis.take("stock", 1), 8);
  assert.deepEqual((await redis.pipeline().take("stock", 1).get("stock").exec()).flat(), [null, 7, null, "7"]);
  assert.deepEqual((await redis.multi().take("stock", 1).get("stock").exec()).flat(), [null, 6, null, "6"]);
});

test("binary values pass through a script", async (t) => {
  const redis = connectIoredis(t);
  redis.defineCommand("reverse", { numberOfKeys: 0, lua: "return string.reverse(ARGV[1])" });
  assert.deepEqual(await redis.reverseBuffer(Buffer.from(range(256))), Buffer.from(range(256).reverse()));
});

test("a script's message reaches a subscriber", async (t) => {
  const [listener, speaker] = [connectIoredis(t), connectIoredis(t)];
  await listener.psubscribe("news.*");
  const message = once(listener, "pmessage");
  assert.equal(await speaker.eval("return redis.call('PUBLISH', 'news.today', ARGV[1])", 0, "hello"), 1);
  assert.deepEqual(await message, ["news.*", "news.today", "hello"]);
});

test("scanStream visits every key", async (t) => {
  const redis = connectIoredis(t, { db: 4 });
  const keys = range(500).map((number) => `key:${number}`);
  await redis.mset(keys.flatMap((key) => [key, 1]));
  assert.deepEqual(new Set((await redis.scanStream({ match: "key:*" }).toArray()).flat()), new Set(keys));
});
