// OBJECT and MEMORY.

#include <malloc.h>

#include "commands/server/memory_report.h"
#include "commands/server/server_commands.h"
#include "engine/memory_limit.h"

// Null unless the program is linked with mimalloc.
extern "C" [[gnu::weak]] void mi_collect(bool force);

namespace perigee {
namespace {

// Looking at a key in this way is not a use of it.
template <void (*kDescribe)(Context&, const Entry&)>
void describe_key(Context& ctx, Args args) {
  const Entry* const entry = ctx.db.peek(args.next());
  entry != nullptr ? kDescribe(ctx, *entry) : ctx.reply.null();
}

constexpr std::string_view kPolicyNote =
    " Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.";

void object_encoding(Context& ctx, const Entry& entry) { ctx.reply.bulk(entry.encoding()); }

// No value is shared between keys.
void object_refcount(Context& ctx, const Entry& /*entry*/) { ctx.reply.integer(1); }

void object_idletime(Context& ctx, const Entry& entry) {
  const AccessTracker& access = ctx.store().access;
  if (access.counts_frequency) fail("ERR An LFU maxmemory policy is selected, idle time not tracked.", kPolicyNote);
  ctx.reply.integer(access.idle_seconds(entry));
}

void object_freq(Context& ctx, const Entry& entry) {
  const AccessTracker& access = ctx.store().access;
  if (!access.counts_frequency)
    fail("ERR An LFU maxmemory policy is not selected, access frequency not tracked.", kPolicyNote);
  ctx.reply.integer(access.frequency(entry));
}

void entry_bytes(Context& ctx, const Entry& entry) { ctx.reply.integer(static_cast<int64_t>(entry.bytes())); }

// Values keep count of their memory, so there is nothing to sample.
void memory_usage(Context& ctx, Args args) {
  Args options(args.rest().subspan(1));
  while (options.accept("SAMPLES")) {
    if (options.next_integer() < 0) fail(errors::kSyntax);
  }
  options.expect_done();
  describe_key<entry_bytes>(ctx, args);
}

void memory_stats(Context& ctx, Args /*args*/) {
  const auto memory = MemoryReport::measure(ctx.engine);
  Reply& reply = ctx.reply;
  const Reply::Mark start = reply.open(Aggregate::kMap);
  size_t fields = 0;
  const auto field = [&](std::string_view name) -> Reply& {
    ++fields;
    reply.bulk(name);
    return reply;
  };
  const auto amount = [&](std::string_view name, size_t value) { field(name).integer(static_cast<int64_t>(value)); };
  amount("peak.allocated", memory.peak);
  amount("total.allocated", memory.used);
  amount("startup.allocated", memory.startup);
  amount("clients.slaves", memory.replicas);
  amount("clients.normal", memory.clients);
  for (int i = 0; i < ctx.store().database_count(); ++i) {
    const Keyspace& keyspace = ctx.store().database(i).keyspace();
    if (keyspace.size() == 0) continue;
    field(concat("db.", i)).map(2);
    reply.field("overhead.hashtable.main", static_cast<int64_t>(keyspace.table().bytes()));
    reply.field("overhead.hashtable.expires", int64_t{0});  // an expiry is part of its key
  }
  amount("overhead.total", memory.overhead());
  amount("keys.count", memory.keys);
  amount("keys.bytes-per-key", memory.keys != 0 ? ctx.store().bytes() / memory.keys : 0);
  amount("dataset.bytes", memory.dataset);
  field("dataset.percentage").real(memory.dataset_percent());
  field("peak.percentage").real(memory.peak_percent());
  if (memory.resident != 0) {
    field("fragmentation").real(memory.fragmentation());
    amount("fragmentation.bytes", memory.resident - memory.used);
  }
  reply.close(start, Aggregate::kMap, fields);
}

void memory_doctor(Context& ctx, Args /*args*/) {
  constexpr size_t kNotable = 64 << 20;
  const auto memory = MemoryReport::measure(ctx.engine);
  const auto limit = static_cast<size_t>(ctx.engine.memory_limit().most_bytes);
  std::string findings;
  if (limit != 0 && memory.used > limit / 10 * 9)
    findings += concat("That is at or near maxmemory, which is ", human_bytes(limit), ".\n");
  if (memory.resident > memory.used * 3 / 2 + kNotable)
    findings += concat("The process holds ", human_bytes(memory.resident), ". MEMORY PURGE may return some of it.\n");
  if (memory.clients + memory.replicas > kNotable) {
    findings += concat("Clients and replicas hold ", human_bytes(memory.clients + memory.replicas),
                       ". CLIENT LIST shows which, under tot-mem.\n");
  }
  ctx.reply.text(concat(human_bytes(memory.used), " is in use, ", human_bytes(memory.dataset),
                        " of it for keys and values. The peak was ", human_bytes(memory.peak), ".\n",
                        findings.empty() ? "Nothing looks wrong.\n" : findings));
}

void memory_purge(Context& ctx, Args /*args*/) {
  mi_collect != nullptr ? mi_collect(true) : static_cast<void>(malloc_trim(0));
  ctx.reply.ok();
}

void memory_malloc_stats(Context& ctx, Args /*args*/) {
  ctx.reply.bulk("Stats not supported for the current allocator");
}

constexpr Command object_row(std::string_view name, Handler run, std::string_view summary) {
  return {.name = name,
          .arity = 3,
          .flags = kReadOnly,
          .keys = {key_at(2, kInspects)},
          .run = run,
          .syntax = "key",
          .summary = summary};
}

constexpr Command kObjectCommands[] = {
    {.name = "object", .arity = -2, .summary = "Inspect how a key is kept."},
    object_row("object|encoding", describe_key<object_encoding>, "Get the name of a value's encoding."),
    object_row("object|refcount", describe_key<object_refcount>, "Get how many keys share a value, which is one."),
    object_row("object|idletime", describe_key<object_idletime>, "Get the seconds since a key was used."),
    object_row("object|freq", describe_key<object_freq>, "Get a key's count of uses, under an LFU policy."),
};

constexpr Command kMemoryCommands[] = {
    {.name = "memory", .arity = -2, .summary = "Inspect the use of memory."},
    {.name = "memory|usage",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {key_at(2, kInspects)},
     .run = memory_usage,
     .syntax = "key [SAMPLES count]",
     .summary = "Get the bytes that a key and its value take."},
    {.name = "memory|stats", .arity = 2, .run = memory_stats, .summary = "Break down the memory in use."},
    {.name = "memory|doctor", .arity = 2, .run = memory_doctor, .summary = "Sum up the use of memory in words."},
    {.name = "memory|purge", .arity = 2, .run = memory_purge, .summary = "Give free memory back to the system."},
    {.name = "memory|malloc-stats",
     .arity = 2,
     .run = memory_malloc_stats,
     .summary = "Answer as a Redis without jemalloc does."},
};

}  // namespace

void add_memory_commands(CommandTable& table) {
  table.add(Group::kGeneric, kObjectCommands);
  table.add(Group::kServer, kMemoryCommands);
}

}  // namespace perigee
