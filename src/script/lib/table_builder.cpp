#include "script/lib/table_builder.h"

#include <algorithm>
#include <array>
#include <bit>

namespace perigee::script::lib {
namespace {

using KeyNumbers = std::array<uint8_t, MapBuilder::kMostHeld>;

// The hash by which Lua 5.1 places a string key. Were it wrong, only the order of pairs() would be.
uint32_t lua_string_hash(std::string_view text) {
  auto hash = static_cast<uint32_t>(text.size());
  const size_t step = text.size() / 32 + 1;
  for (size_t left = text.size(); left >= step; left -= step) {
    hash ^= (hash << 5) + (hash >> 2) + static_cast<unsigned char>(text[left - 1]);
  }
  return hash;
}

// Which key each slot holds once `size` keys, inserted in `order`, fill a table of that size. A key takes its home
// slot unless that holds another key which is at home too. The one that loses goes to the highest free slot.
KeyNumbers slots_when_full(const uint32_t* hashes, const KeyNumbers& order, unsigned size) {
  constexpr uint8_t kFree = 0xff;
  const auto home = [&](uint8_t key) { return hashes[key] & (size - 1); };
  KeyNumbers slots;
  slots.fill(kFree);
  unsigned free = size - 1;
  for (unsigned i = 0; i < size; ++i) {
    uint8_t key = order[i];
    const unsigned wanted = home(key);
    if (slots[wanted] == kFree || home(slots[wanted]) != wanted) std::swap(key, slots[wanted]);
    if (key == kFree) continue;
    while (slots[free] != kFree) --free;
    slots[free] = key;
  }
  return slots;
}

// The order in which a growing table's keys enter its last allocation. Each time that it doubles, its keys move over
// from the highest slot down, ahead of those still to come.
KeyNumbers order_after_growth(const uint32_t* hashes, unsigned count) {
  KeyNumbers order;
  for (size_t i = 0; i < order.size(); ++i) order[i] = static_cast<uint8_t>(i);
  for (unsigned size = 2; size < count; size *= 2) {
    const KeyNumbers slots = slots_when_full(hashes, order, size);
    std::reverse_copy(slots.begin(), slots.begin() + size, order.begin());
  }
  return order;
}

}  // namespace

std::optional<int> reserve_for_builder(lua_State* lua, int depth) {
  // Held elements use up the stack that nesting needs, so only the outer levels have them.
  constexpr int kDeepestThatHolds = 8;
  constexpr int kWorkingSlots = 6;
  if (depth <= kDeepestThatHolds && lua_checkstack(lua, 2 * MapBuilder::kMostHeld + kWorkingSlots) != 0) {
    return MapBuilder::kMostHeld;
  }
  if (depth <= kMostNesting && lua_checkstack(lua, kWorkingSlots) != 0) return 0;
  return std::nullopt;
}

void ArrayBuilder::make_table(int slots_above) {
  made_ = true;
  lua_createtable(lua_, count_ == 0 ? 0 : static_cast<int>(std::bit_ceil(static_cast<unsigned>(count_))), 0);
  lua_insert(lua_, -1 - slots_above - count_);
  // The newest value waits just above the table while the held ones are popped.
  if (slots_above > 0) lua_insert(lua_, -1 - count_);
  for (int i = count_; i > 0; --i) lua_rawseti(lua_, -1 - slots_above - i, i);
}

// Growth is predictable only for distinct string keys whose values are not nil.
bool MapBuilder::hold() {
  if (count_ == room_ || lua_type(lua_, -2) != LUA_TSTRING || lua_isnil(lua_, -1)) return false;
  const uint32_t hash = lua_string_hash(to_view(lua_, -2));
  if (std::find(hashes_, hashes_ + count_, hash) != hashes_ + count_) return false;
  hashes_[count_++] = hash;
  return true;
}

void MapBuilder::make_table(int slots_above) {
  made_ = true;
  const int first = lua_gettop(lua_) - slots_above - 2 * count_ + 1;
  lua_createtable(lua_, 0, count_);
  const KeyNumbers order = order_after_growth(hashes_, static_cast<unsigned>(count_));
  for (int i = 0; i < count_; ++i) {
    lua_pushvalue(lua_, first + 2 * order[i]);
    lua_pushvalue(lua_, first + 2 * order[i] + 1);
    lua_rawset(lua_, -3);
  }
  if (count_ == 0) return lua_insert(lua_, first);
  lua_replace(lua_, first);
  for (int i = 0; i < slots_above; ++i) lua_insert(lua_, first + 1);
  lua_settop(lua_, first + slots_above);
}

}  // namespace perigee::script::lib
