#include <clocale>
#include <cmath>
#include <optional>
#include <utility>

#include "script/lib/arguments.h"
#include "script/lib/openers.h"
#include "script/lib/scratch.h"

// Scripts can see where equal elements end up, so this is a median-of-three quicksort that makes exactly the
// comparisons and swaps that Lua 5.1's makes.
namespace perigee::script::lib {
namespace {

// The elements where they are, in the table. The pivot is a copy held on the stack.
class TableElements {
 public:
  explicit TableElements(lua_State* lua) : lua_(lua), has_comparator_(!lua_isnil(lua, kComparatorSlot)) {
    lua_settop(lua, kPivotSlot);
  }

  bool less(int64_t a, int64_t b) {
    return compare([&] { push_element(a); }, [&] { push_element(b); });
  }
  bool below_pivot(int64_t a) {
    return compare([&] { push_element(a); }, [&] { lua_pushvalue(lua_, kPivotSlot); });
  }
  bool above_pivot(int64_t a) {
    return compare([&] { lua_pushvalue(lua_, kPivotSlot); }, [&] { push_element(a); });
  }

  void choose_pivot(int64_t a) {
    push_element(a);
    lua_replace(lua_, kPivotSlot);
  }

  void swap(int64_t a, int64_t b) {
    push_element(a);
    push_element(b);
    lua_rawseti(lua_, 1, static_cast<int>(a));
    lua_rawseti(lua_, 1, static_cast<int>(b));
  }

 private:
  static constexpr int kComparatorSlot = 2;
  static constexpr int kPivotSlot = 3;

  void push_element(int64_t a) { lua_rawgeti(lua_, 1, static_cast<int>(a)); }

  bool compare(auto push_left, auto push_right) {
    if (has_comparator_) lua_pushvalue(lua_, kComparatorSlot);
    push_left();
    push_right();
    if (has_comparator_) lua_call(lua_, 2, 1);
    const int result = has_comparator_ ? lua_toboolean(lua_, -1) : lua_lessthan(lua_, -2, -1);
    lua_settop(lua_, kPivotSlot);
    return result != 0;
  }

  lua_State* lua_;
  bool has_comparator_;
};

template <typename Key>
struct CopiedElement {
  Key key;
  int64_t origin;
};

// A copy of a table of numbers or of strings, which can be sorted without a call into Lua.
template <typename Key>
class CopiedElements {
 public:
  explicit CopiedElements(CopiedElement<Key>* first) : first_(first) {}

  bool less(int64_t a, int64_t b) const { return at(a).key < at(b).key; }
  bool below_pivot(int64_t a) const { return at(a).key < pivot_; }
  bool above_pivot(int64_t a) const { return pivot_ < at(a).key; }
  void choose_pivot(int64_t a) { pivot_ = at(a).key; }
  void swap(int64_t a, int64_t b) { std::swap(at(a), at(b)); }

  CopiedElement<Key>& at(int64_t a) const { return first_[a - 1]; }

 private:
  CopiedElement<Key>* first_;
  Key pivot_ = {};
};

template <typename Elements>
class Quicksort {
 public:
  Quicksort(lua_State* lua, Elements elements) : lua_(lua), guard_(RunGuard::of(lua)), elements_(elements) {}

  // Recurses into the smaller side only, so the depth is logarithmic.
  void sort(int64_t low, int64_t high) {
    while (low < high) {
      guard_.poll(lua_);
      order_ends_and_middle(low, high);
      if (high - low <= 2) return;
      const int64_t split = partition(low, high);
      if (split - low < high - split) {
        sort(std::exchange(low, split + 1), split - 1);
      } else {
        sort(split + 1, std::exchange(high, split - 1));
      }
    }
  }

 private:
  void order_ends_and_middle(int64_t low, int64_t high) {
    if (elements_.less(high, low)) elements_.swap(low, high);
    if (high - low == 1) return;
    const int64_t middle = (low + high) / 2;
    if (elements_.less(middle, low)) {
      elements_.swap(middle, low);
    } else if (elements_.less(high, middle)) {
      elements_.swap(middle, high);
    }
  }

  // Returns where the pivot ends up.
  int64_t partition(int64_t low, int64_t high) {
    const int64_t middle = (low + high) / 2;
    elements_.choose_pivot(middle);
    elements_.swap(middle, high - 1);
    int64_t up = low;
    int64_t down = high - 1;
    while (true) {
      guard_.poll(lua_);
      while (elements_.below_pivot(++up)) check_scan(up <= high);
      while (elements_.above_pivot(--down)) check_scan(down >= low);
      if (down < up) break;
      elements_.swap(up, down);
    }
    elements_.swap(high - 1, up);
    return up;
  }

  void check_scan(bool within_range) {
    if (!within_range) raise(lua_, "invalid order function for sorting");
    guard_.poll(lua_);
  }

  lua_State* lua_;
  RunGuard& guard_;
  Elements elements_;
};

// These read the value on top of the stack, and give nothing unless C++ orders it as Lua does.
std::optional<double> number_key(lua_State* lua) {
  const double number = lua_type(lua, -1) == LUA_TNUMBER ? lua_tonumber(lua, -1) : NAN;
  return std::isnan(number) ? std::nullopt : std::optional(number);
}

std::optional<std::string_view> string_key(lua_State* lua) {
  return lua_type(lua, -1) == LUA_TSTRING ? std::optional(to_view(lua, -1)) : std::nullopt;
}

// Lua compares strings with strcoll, and a program that embeds Perigee may have set a locale.
bool collates_by_byte() { return std::string_view(std::setlocale(LC_COLLATE, nullptr)) == "C"; }

// Moves each element to its sorted place, one cycle of the permutation at a time.
template <typename Key>
void apply_order(lua_State* lua, const CopiedElements<Key>& sorted, int64_t length) {
  for (int64_t start = 1; start <= length; ++start) {
    if (sorted.at(start).origin == start) continue;
    lua_rawgeti(lua, 1, static_cast<int>(start));
    for (int64_t place = start, origin = 0; origin != start; place = origin) {
      origin = std::exchange(sorted.at(place).origin, place);
      if (origin != start) lua_rawgeti(lua, 1, static_cast<int>(origin));
      lua_rawseti(lua, 1, static_cast<int>(place));
    }
  }
}

// False, with the table untouched, unless every element has a key.
template <typename Key>
bool sort_by_copy(lua_State* lua, int64_t length, std::optional<Key> (*read_key)(lua_State*)) {
  Scratch copy(lua);
  for (int64_t i = 1; i <= length; ++i) {
    lua_rawgeti(lua, 1, static_cast<int>(i));
    const std::optional<Key> key = read_key(lua);
    lua_pop(lua, 1);
    if (!key) return false;
    copy.emplace<CopiedElement<Key>>(*key, i);
  }
  const CopiedElements<Key> elements(copy.elements<CopiedElement<Key>>().data());
  Quicksort(lua, elements).sort(1, length);
  apply_order(lua, elements, length);
  return true;
}

bool sort_plain_values(lua_State* lua, int64_t length) {
  // Bounds the memory that a copy takes, and the time to make it and to apply it, during which nothing polls.
  constexpr int64_t kLongestCopy = 1 << 20;
  if (length > kLongestCopy) return false;
  return sort_by_copy(lua, length, number_key) || (collates_by_byte() && sort_by_copy(lua, length, string_key));
}

int table_sort(lua_State* lua) {
  const int64_t length = check_length(lua, 1);
  const bool has_comparator = !lua_isnoneornil(lua, 2);
  if (has_comparator) luaL_checktype(lua, 2, LUA_TFUNCTION);
  lua_settop(lua, 2);
  if (has_comparator || !sort_plain_values(lua, length)) Quicksort(lua, TableElements(lua)).sort(1, length);
  return 0;
}

}  // namespace

void add_table_sort(lua_State* lua) { add_functions(lua, {{"sort", table_sort}}); }

}  // namespace perigee::script::lib
