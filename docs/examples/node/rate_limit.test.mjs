// A 60-second rate-limit window, tested without sleeping. Needs the `redis` package; run it with `node --test`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { createClient } from "redis";

const ALLOW = `
local calls = redis.call('INCR', KEYS[1])
if calls == 1 then redis.call('EXPIRE', KEYS[1], 60) end
return calls <= tonumber(ARGV[1])
`;

let server;
let db;

before(async () => {
  const flags = ["--test-mode", "--port", "auto", "--exit-with-parent"];
  server = spawn(process.env.PERIGEE_BINARY ?? "perigee", flags, { stdio: ["ignore", "pipe", "inherit"] });
  const [url] = await once(createInterface(server.stdout), "line");
  db = await createClient({ url }).connect();
});

after(async () => {
  await db.close();
  server.kill();
});

test("the window reopens after exactly a minute", async () => {
  const allow = async () => Boolean(await db.eval(ALLOW, { keys: ["limit:ada"], arguments: ["2"] }));
  await db.sendCommand(["TEST", "FREEZE"]);

  assert.deepEqual([await allow(), await allow(), await allow()], [true, true, false]);
  await db.sendCommand(["TEST", "ADVANCE", "59999"]);
  assert.equal(await allow(), false);
  await db.sendCommand(["TEST", "ADVANCE", "1"]);
  assert.equal(await allow(), true);
});
