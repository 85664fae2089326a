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

void ArgumentTable::store_words(lua_State* lua, Argv words, ElementSet seen) {
  constexpr size_t kElementOverhead = 32;
  push_shared(lua);
  for (; length_ > words.size(); --length_) {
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
      held_bytes_ += words[position].size();
      push(lua, words[position]);
    } else {
      lua_pushlightuserdata(lua, stand_in_for(list_, position));
    }
    lua_rawseti(lua, -2, static_cast<int>(position + 1));
  }
  strings_ = seen;
  lua_pop(lua, 1);
}

}  // namespace perigee::script
