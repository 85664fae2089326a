#pragma once

#include <cstdint>
#include <optional>

#include "script/lua.h"

// Builders for the tables that cjson and cmsgpack decode.
//
// Redis starts each table empty and lets it grow, which reallocates it at every power of two. Scripts can see the
// layout that results, through pairs(), # and encoding again, so sizing a table in advance is not enough. These
// builders hold the first elements on the stack, then make in one allocation the very table that growth would have
// made.
namespace perigee::script::lib {

// The most that tables nest in cjson and cmsgpack, whatever a script configures. It bounds the C stack.
inline constexpr int kMostNesting = 4000;

// Makes room on the stack for a builder at this depth, and returns how many elements it may hold there.
// Nothing if the tables nest too deeply.
std::optional<int> reserve_for_builder(lua_State* lua, int depth);

class ArrayBuilder {
 public:
  ArrayBuilder(lua_State* lua, int room) : lua_(lua), room_(room) {}

  // Takes the value on top of the stack.
  void add(bool is_nil = false) {
    if (!made_ && (is_nil || count_ == room_)) make_table(1);
    ++count_;
    if (made_) lua_rawseti(lua_, -2, count_);
  }

  // Leaves the table on top of the stack.
  void finish() {
    if (!made_) make_table(0);
  }

 private:
  void make_table(int slots_above);

  lua_State* lua_;
  int room_;
  int count_ = 0;
  bool made_ = false;
};

class MapBuilder {
 public:
  static constexpr int kMostHeld = 32;

  MapBuilder(lua_State* lua, int room) : lua_(lua), room_(room) {}

  // Takes the key and value on top of the stack.
  void add() {
    if (!made_ && hold()) return;
    if (!made_) make_table(2);
    lua_rawset(lua_, -3);
  }

  // Leaves the table on top of the stack.
  void finish() {
    if (!made_) make_table(0);
  }

 private:
  bool hold();
  void make_table(int slots_above);

  lua_State* lua_;
  int room_;
  int count_ = 0;
  bool made_ = false;
  uint32_t hashes_[kMostHeld];
};

}  // namespace perigee::script::lib
