#include "script/argument_table.h"

namespace perigee::script {

ArgumentTable::ArgumentTable(Supervisor& supervisor, WordList list) : supervisor_(supervisor), list_(list) {
  lua_newtable(supervisor.state().get());
  shared_ = Anchor(supervisor.state());
}

void ArgumentTable::push_new(lua_State* lua, Argv words) const {
  lua_createtable(lua, static_cast<int>(words.size()), 0);
  int index = 0;
  for (const std::string_view word : words) {
    supervisor_.poll(lua);
    push(lua, word);
    lua_rawseti(lua, -2, ++index);
  }
}

inline void ArgumentTable::store_string(lua_State* lua, size_t position, std::string_view word) {
  held_bytes_ += word.size();
  const bool is_among_first = position < held_strings_.size();
  if (is_among_first && held_strings_[position].data() != nullptr && equal_bytes(held_strings_[position], word)) return;
  push(lua, word);
  const std::string_view held = to_view(lua, -1);
  lua_rawseti(lua, -2, static_cast<int>(position + 1));
  if (is_among_first) held_strings_[position] = held;
}

void ArgumentTable::store_words(lua_State* lua, Argv words, ElementSet seen) {
  constexpr size_t kElementOverhead = 32;
  push_shared(lua);
  for (; length_ > words.size(); --length_) {
    forget_string(length_ - 1);
    lua_pushnil(lua);
    lua_rawseti(lua, -2, static_cast<int>(length_));
  }
  // Assume the worst first, because the script may be stopped half way through.
  const size_t old_length = std::exchange(length_, words.size());
  const ElementSet outdated = std::exchange(strings_, kAllElements) | seen;
  held_bytes_ = length_ * kElementOverhead;
  for (size_t position = 0; position < words.size(); ++position) {
    if (position < old_length && (outdated & element_bit(position)) == 0) continue;
    supervisor_.poll(lua);
    if ((seen & element_bit(position)) != 0) {
      store_string(lua, position, words[position]);
    } else {
      forget_string(position);
      lua_pushlightuserdata(lua, stand_in_for(list_, position));
      lua_rawseti(lua, -2, static_cast<int>(position + 1));
    }
  }
  strings_ = seen;
  lua_pop(lua, 1);
}

}  // namespace perigee::script
