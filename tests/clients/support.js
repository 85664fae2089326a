// tests/system/test_node_clients.py starts a server for each *.test.js file and names its port here.
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";

export const address = { host: "127.0.0.1", port: Number(process.env.PERIGEE_PORT) };
if (!address.port) throw new Error("PERIGEE_PORT must name a running server");

// The test runner's time-out ends a wait that never succeeds.
export async function waitUntil(condition) {
  while (!(await condition())) await sleep(5);
}

export function connectIoredis(t, options = {}) {
  const redis = new Redis({ ...address, ...options });
  t.after(() => redis.disconnect());
  return redis;
}

export const range = (length) => Array.from({ length }, (_, index) => index);
