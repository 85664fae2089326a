#include <cmath>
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

// A copy of a table that holds only numbers, none of them NaN.
class NumberElements {
 public:
  explicit NumberElements(char* numbers) : numbers_(numbers) {}

  double at(int64_t a) const { return load<double>(place(a)); }
  bool less(int64_t a, int64_t b) const { return at(a) < at(b); }
  bool below_pivot(int64_t a) const { return at(a) < pivot_; }
  bool above_pivot(int64_t a) const { return pivot_ < at(a); }
  void choose_pivot(int64_t a) { pivot_ = at(a); }

  void swap(int64_t a, int64_t b) {
    const double displaced = at(a);
    store(place(a), at(b));
    store(place(b), displaced);
  }

 private:
  char* place(int64_t a) const { return numbers_ + (a - 1) * sizeof(double); }

  char* numbers_;
  double pivot_ = 0;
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

// False, with the table untouched, unless it holds only numbers that can be ordered.
bool sort_numbers(lua_State* lua, int64_t length) {
  RunGuard& guard = RunGuard::of(lua);
  Scratch copy(lua);
  for (int64_t i = 1; i <= length; ++i) {
    guard.poll(lua);
    lua_rawgeti(lua, 1, static_cast<int>(i));
    const double number = lua_type(lua, -1) == LUA_TNUMBER ? lua_tonumber(lua, -1) : NAN;
    lua_pop(lua, 1);
    if (std::isnan(number)) return false;
    copy.append({reinterpret_cast<const char*>(&number), sizeof(number)});
  }
  const NumberElements numbers(copy.data());
  Quicksort(lua, numbers).sort(1, length);
  for (int64_t i = 1; i <= length; ++i) {
    guard.poll(lua);
    lua_pushnumber(lua, numbers.at(i));
    lua_rawseti(lua, 1, static_cast<int>(i));
  }
  return true;
}

int table_sort(lua_State* lua) {
  const int64_t length = check_length(lua, 1);
  const bool has_comparator = !lua_isnoneornil(lua, 2);
  if (has_comparator) luaL_checktype(lua, 2, LUA_TFUNCTION);
  lua_settop(lua, 2);
  if (has_comparator || !sort_numbers(lua, length)) Quicksort(lua, TableElements(lua)).sort(1, length);
  return 0;
}

}  // namespace

void add_table_sort(lua_State* lua) { add_functions(lua, {{"sort", table_sort}}); }

}  // namespace perigee::script::lib
