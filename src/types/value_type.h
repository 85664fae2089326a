#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include "base/random.h"

namespace perigee {

enum class ValueType : uint8_t { kString, kList, kSet, kSortedSet, kHash, kStream };

// As TYPE says it.
constexpr std::string_view type_name(ValueType type) {
  constexpr std::string_view kNames[] = {"string", "list", "set", "zset", "hash", "stream"};
  return kNames[static_cast<size_t>(type)];
}

// What the keyspace needs of a value. It is one pointer wide, and is moved by copying that pointer. With all its bits
// zero it is empty and owns nothing. size() and bytes() take constant time; bytes() is all the memory that it owns, by
// allocation_size(). encoding() is what OBJECT ENCODING says.
template <typename T>
concept Boxable = sizeof(T) == sizeof(void*) && std::default_initializable<T>&& requires(const T& value,
                                                                                         Random& random) {
  { T::kType } -> std::convertible_to<ValueType>;
  { value.size() } -> std::same_as<size_t>;
  { value.bytes() } -> std::same_as<size_t>;
  { value.encoding() } -> std::same_as<std::string_view>;
  { value.clone(random) } -> std::same_as<T>;
};

}  // namespace perigee
