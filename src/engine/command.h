#pragma once

// One row for each command drives dispatch, arity, key positions, access control, COMMAND, HELP and the reference.

#include <array>
#include <cstdint>
#include <string_view>

#include "base/function_ref.h"
#include "resp/argv.h"

namespace perigee {

class Args;
struct Context;

using Handler = void (*)(Context& ctx, Args args);

using CommandFlags = uint32_t;
// Those that COMMAND reports, under Redis's names.
inline constexpr CommandFlags kWrite = 1 << 0;
inline constexpr CommandFlags kReadOnly = 1 << 1;
inline constexpr CommandFlags kDenyOom = 1 << 2;
inline constexpr CommandFlags kAdmin = 1 << 3;
inline constexpr CommandFlags kPubSub = 1 << 4;
inline constexpr CommandFlags kNoScript = 1 << 5;
inline constexpr CommandFlags kBlocking = 1 << 6;
inline constexpr CommandFlags kLoading = 1 << 7;
inline constexpr CommandFlags kStale = 1 << 8;
inline constexpr CommandFlags kSkipMonitor = 1 << 9;
inline constexpr CommandFlags kSkipSlowlog = 1 << 10;
inline constexpr CommandFlags kFast = 1 << 11;
inline constexpr CommandFlags kNoAuth = 1 << 12;
inline constexpr CommandFlags kNoMulti = 1 << 13;
inline constexpr CommandFlags kAllowBusy = 1 << 14;
// Perigee's own.
inline constexpr CommandFlags kMayReplicate = 1 << 15;     // not a write, but may reach the feed
inline constexpr CommandFlags kNotQueued = 1 << 16;        // runs at once inside MULTI
inline constexpr CommandFlags kWhileSubscribed = 1 << 17;  // allowed to a RESP2 subscriber
inline constexpr CommandFlags kRunsScript = 1 << 18;       // MONITOR shows it before the calls that it makes
inline constexpr CommandFlags kDangerous = 1 << 19;        // in @dangerous, which kAdmin also implies
inline constexpr CommandFlags kKeyspace = 1 << 20;         // in @keyspace, which Group::kGeneric also implies

// The section of the reference, and the ACL category that goes with it.
enum class Group : uint8_t {
  kGeneric,
  kString,
  kList,
  kSet,
  kSortedSet,
  kHash,
  kPubSub,
  kTransactions,
  kConnection,
  kServer,
  kScripting,
  kHyperLogLog,
  kGeo,
  kStream,
  kBitmap,
};

// What a command does to a key. Each stands for the key-spec flags in its comment.
enum class KeyAccess : uint8_t {
  kInspects,        // RO: EXISTS, STRLEN
  kReads,           // RO access: GET
  kInserts,         // RW insert: LPUSH
  kUpdates,         // RW update: HSET
  kReadsUpdates,    // RW access update: INCR
  kDeletes,         // RW delete: HDEL
  kTakes,           // RW access delete: LPOP
  kCreates,         // OW insert: SETNX
  kOverwrites,      // OW update: MSET
  kRemoves,         // RM delete: DEL
  kReadsCaches,     // RW access: PFCOUNT
  kReadsInserts,    // RW access insert: PFMERGE
  kUpdatesDeletes,  // RW update delete: XACKDEL
  kNamesChannel,    // not_key: a shard channel
};

using enum KeyAccess;

// A run of keys among the arguments, where the command's name is at zero.
struct KeySpec {
  int8_t first = 0;  // zero for none
  int8_t last = 0;   // from the end if negative
  int8_t step = 1;
  bool counted = false;  // `first` holds the number of keys, which follow it
  KeyAccess access = KeyAccess::kInspects;
};

constexpr KeySpec key_at(int8_t position, KeyAccess access) { return {position, position, 1, false, access}; }
constexpr KeySpec keys_from(int8_t first, KeyAccess access, int8_t last = -1, int8_t step = 1) {
  return {first, last, step, false, access};
}
constexpr KeySpec counted_keys(int8_t count_position, KeyAccess access, int8_t step = 1) {
  return {count_position, 0, step, true, access};
}

// The arguments that name members or fields of the key: a hint for prefetching, which need not be exact. They are
// counted back from `last`, since options come before them.
struct MemberSpec {
  int8_t first = 0;  // zero for none
  int8_t last = 0;   // from the end if negative
  int8_t step = 1;
};

constexpr MemberSpec member_at(int8_t position) { return {position, position, 1}; }
constexpr MemberSpec members_from(int8_t first, int8_t last = -1, int8_t step = 1) { return {first, last, step}; }

using KeyVisitor = FunctionRef<void(size_t position, KeyAccess access)>;

struct Command {
  // In lower case. A subcommand is "client|list", after a row for "client", which needs no handler. HELP is added.
  std::string_view name;
  // Counts the name. Negative for "at least".
  int arity = 0;
  CommandFlags flags = 0;
  std::array<KeySpec, 2> keys{};
  MemberSpec members{};
  Handler run = nullptr;
  // What follows the name, as the reference shows it: "key field [field ...]", "key [NX | XX]".
  std::string_view syntax;
  std::string_view summary;
  // Takes the place of `keys` where keywords decide, as in XREAD. It gets unchecked arguments, and must not throw.
  void (*find_keys)(Argv argv, KeyVisitor visit) = nullptr;
  // The flags of one call, where they depend on it: those of the script that EVALSHA names.
  CommandFlags (*flags_for)(const Context& ctx) = nullptr;

  bool is(CommandFlags any) const { return (flags & any) != 0; }
  bool accepts(size_t argument_count) const {
    return arity >= 0 ? argument_count == static_cast<size_t>(arity) : argument_count >= static_cast<size_t>(-arity);
  }

  // Safe on arguments that make no sense: it visits only positions that exist.
  void for_each_key(Argv argv, KeyVisitor visit) const;
};

}  // namespace perigee
