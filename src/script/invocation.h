#pragma once

#include <cstdint>

#include "resp/argv.h"

namespace perigee::script {

enum class WordList : uint8_t { kKeys, kArguments };

// Takes the place of a key or an argument in Lua, as a light userdata, where the code can only pass it to a command.
// That saves interning a string and collecting it, which is a good part of a short script's time. It is never null,
// which is cjson.null.
inline void* stand_in_for(WordList list, size_t position) {
  return reinterpret_cast<void*>((position + 1) * 2 + static_cast<size_t>(list));
}

struct Invocation {
  Argv keys;
  Argv arguments;
  bool is_dry_run = false;  // rolled back however it ends

  // Null if it is no stand-in.
  const std::string_view* word_behind(const void* stand_in) const {
    const auto number = reinterpret_cast<uintptr_t>(stand_in);
    const Argv words = static_cast<WordList>(number % 2) == WordList::kKeys ? keys : arguments;
    const size_t position = number / 2 - 1;
    return position < words.size() ? &words[position] : nullptr;
  }
};

}  // namespace perigee::script
