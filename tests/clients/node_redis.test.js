import assert from "node:assert/strict";
import { test } from "node:test";
import { BasicClientSideCache, createClient, defineScript, WatchError } from "redis";
import { address, waitUntil } from "./support.js";

const scripts = {
  addTo: defineScript({
    NUMBER_OF_KEYS: 1,
    SCRIPT: "return {redis.call('INCRBY', KEYS[1], ARGV[1]), redis.call('GET', KEYS[1])}",
    parseCommand(parser, key, amount) {
      parser.pushKey(key);
      parser.push(String(amount));
    },
    transformReply: undefined,
  }),
};

async function connect(t, options) {
  const client = await createClient({ socket: { ...address, reconnectStrategy: false }, scripts, ...options }).connect();
  t.after(() => client.destroy());
  return client;
}

for (const RESP of [2, 3]) {
  test(`defineScript on RESP${RESP}`, async (t) => {
    const client = await connect(t, { RESP });
    assert.deepEqual(await client.addTo(t.name, 2), [2, "2"]);
    await client.scriptFlush();
    assert.deepEqual(await client.addTo(t.name, 3), [5, "5"]);
    assert.deepEqual(await client.multi().addTo(t.name, 1).get(t.name).exec(), [[6, "6"], "6"]);
    await assert.rejects(client.addTo(t.name, "x"), /not an integer/);
  });

  test(`typed replies on RESP${RESP}`, async (t) => {
    const client = await connect(t, { RESP, database: RESP, name: "typed" });
    await client.hSet("hash", { a: 1, b: "two" });
    assert.deepEqual({ ...(await client.hGetAll("hash")) }, { a: "1", b: "two" });
    const scores = [
      { value: "low", score: -Infinity },
      { value: "high", score: 1.5 },
    ];
    await client.zAdd("scores", scores);
    assert.deepEqual(await client.zRangeWithScores("scores", 0, -1), scores);
    const { name, db, resp } = await client.clientInfo();
    assert.deepEqual([name, db, resp], ["typed", RESP, RESP]);
  });

  test(`WATCH sees a script's write on RESP${RESP}`, async (t) => {
    const [client, other] = [await connect(t, { RESP }), await connect(t, { RESP })];
    await client.watch(t.name);
    await other.addTo(t.name, 1);
    await assert.rejects(client.multi().set(t.name, "mine").exec(), WatchError);
  });
}

test("the client-side cache serves reads until a script, or a flush, changes the key", async (t) => {
  const cache = new BasicClientSideCache();
  const [reader, writer] = [await connect(t, { RESP: 3, clientSideCache: cache }), await connect(t)];
  await writer.set("cached", 1);
  assert.deepEqual([await reader.get("cached"), await reader.get("cached")], ["1", "1"]);
  assert.deepEqual([cache.stats().missCount, cache.stats().hitCount], [1, 1]);
  await writer.addTo("cached", 1);
  await waitUntil(async () => (await reader.get("cached")) === "2");
  await writer.flushAll();
  await waitUntil(async () => (await reader.get("cached")) === null);
});
