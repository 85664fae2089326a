#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "script/run_guard.h"

namespace perigee::test {

// A Lua state with Perigee's libraries and no server or sandbox around them. The functions that they replaced are kept
// in the global `stock`, as stock.unpack or stock.string.find.
class BareLua final : public script::RunGuard {
 public:
  static constexpr std::string_view kStopped = "stopped by the guard";
  static constexpr std::string_view kOverLimit = "over the memory limit";

  BareLua();
  BareLua(const BareLua&) = delete;
  BareLua& operator=(const BareLua&) = delete;
  ~BareLua();

  lua_State* state() { return lua_; }

  // One run of `source`, with `arguments` as ARGV. Gives its result as text, or "error: " and the message.
  std::string run(std::string_view source, std::initializer_list<std::string_view> arguments = {});

  // From now on, each run is stopped once it has polled this often.
  void limit_polls(uint64_t count);
  void limit_memory(size_t bytes) { memory_limit_ = bytes; }
  size_t memory_used() const { return memory_used_; }

  void require_memory(lua_State* lua, size_t bytes) override;

 private:
  static void* allocate(void* guard, void* block, size_t old_size, size_t new_size);
  void attend(lua_State* lua) override;

  size_t memory_used_ = 0;
  size_t memory_limit_ = size_t{1} << 30;
  uint64_t poll_limit_ = 0;
  uint64_t polls_ = 0;
  lua_State* lua_;
};

}  // namespace perigee::test
