#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "engine/command.h"

struct lua_State;

namespace perigee::script {

class Observer;
class Profile;

// What a script's first line or a function's registration declares.
using ProgramFlags = uint8_t;
inline constexpr ProgramFlags kNoWrites = 1 << 0;
inline constexpr ProgramFlags kAllowOom = 1 << 1;
inline constexpr ProgramFlags kAllowStale = 1 << 2;
// A script without a "#!lua" line declares nothing, and each command that it calls is judged by itself.
inline constexpr ProgramFlags kUndeclared = 1 << 7;

// In the order of their bits. The last two matter only to a cluster.
inline constexpr std::array<std::string_view, 5> kProgramFlagNames = {"no-writes", "allow-oom", "allow-stale",
                                                                      "no-cluster", "allow-cross-slot-keys"};

std::optional<ProgramFlags> parse_program_flag(std::string_view name);

// What the flags of EVAL or FCALL become for a program that declares these.
CommandFlags flags_of_call(CommandFlags command, ProgramFlags declared);

// Elements of an array, a bit for each from the first. The last bit stands for all the rest.
using ElementSet = uint64_t;
inline constexpr ElementSet kAllElements = ~ElementSet{0};
constexpr ElementSet element_bit(size_t position) { return ElementSet{1} << std::min<size_t>(position, 63); }

// What compiled code can do with a table that it is given.
struct TableUse {
  enum Kind : uint8_t {
    kNone,
    kLooksUp,  // only indexes it or takes its length
    kAny,      // may change it, or hand it on
  };

  Kind kind = kNone;
  // With the other elements, it can do nothing but pass them to redis.call or redis.pcall.
  ElementSet examined = 0;

  void add(TableUse other) { *this = {std::max(kind, other.kind), examined | other.examined}; }
};

inline constexpr TableUse kAnyUse = {TableUse::kAny, kAllElements};

// Keeps a Lua value from the collector. It outlives its Lua state safely, and is then empty.
class Anchor {
 public:
  Anchor() = default;
  // Pops the value.
  explicit Anchor(const std::shared_ptr<lua_State>& state);
  Anchor(Anchor&& other) noexcept = default;
  Anchor& operator=(Anchor&& other) noexcept;
  ~Anchor();

  explicit operator bool() const { return !state_.expired(); }
  // Its index in the registry.
  int slot() const { return slot_; }

 private:
  std::weak_ptr<lua_State> state_;
  int slot_ = 0;
};

struct Compiled {
  Anchor function;
  TableUse keys = kAnyUse;
  TableUse arguments = kAnyUse;
};

struct ProgramStats {
  uint64_t calls = 0;
  uint64_t errors = 0;
  uint64_t rollbacks = 0;
  Stopwatch::Ticks total_ticks = 0;
  Stopwatch::Ticks worst_ticks = 0;
  std::string last_error;
  std::string last_traceback;  // a line for each frame, innermost first
};

// Lua code that the server runs: a script, a function, or the body of a library while it registers its functions.
struct Program {
  enum class Kind : uint8_t { kScript, kFunction, kLibrary };

  Kind kind = Kind::kScript;
  ProgramFlags flags = 0;
  Compiled compiled;
  std::string id;                 // as errors give it: a script's digest, or a function's name
  std::string name;               // for people
  bool name_is_declared = false;  // or else it is a line of the script's text
  ProgramStats stats;
  Observer* observer = nullptr;
  std::shared_ptr<Profile> profile;  // from the last SCRIPT PROFILE START

  // For the log: `script "reserve" (digest)`, `function "add"`.
  std::string describe() const;
};

}  // namespace perigee::script
