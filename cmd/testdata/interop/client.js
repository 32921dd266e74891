// Uses npm's webhdfs on HOST PORT.
const assert = require("node:assert");
const { randomBytes } = require("node:crypto");
const { once } = require("node:events");
const { Readable } = require("node:stream");
const { promisify } = require("node:util");

const client = require("webhdfs").createClient({ user: "anyone", host: process.argv[2], port: process.argv[3] });
const call = (name, ...args) => promisify(client[name]).apply(client, args);

async function main() {
  await call("mkdir", "/node");
  await call("writeFile", "/node/draft", "from node\n");
  await call("appendFile", "/node/draft", "and again\n");
  await call("rename", "/node/draft", "/node/note");
  assert.equal(await call("readFile", "/node/note"), "from node\nand again\n");

  const data = randomBytes(5 << 20);
  const out = client.createWriteStream("/node/big");
  Readable.from([data.subarray(0, 1000), data.subarray(1000)]).pipe(out);
  await once(out, "finish");
  assert(data.equals(await call("readFile", "/node/big")));

  assert.deepEqual((await call("readdir", "/node")).map((entry) => entry.pathSuffix), ["big", "note"]);
  await call("unlink", "/node/big");
  await assert.rejects(call("stat", "/node/big"), /does not exist/);
}

// It fails too if a callback never comes.
process.exitCode = 1;
main().then(() => process.exit(0));
