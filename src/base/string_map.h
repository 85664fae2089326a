#pragma once

#include <map>
#include <set>
#include <string>

// Ordered containers that can be searched with a string_view. Clients choose these keys, and a tree has no worst case
// for them to find. User data lives in types/hash_table.h instead.
namespace perigee {

template <typename Value>
using StringMap = std::map<std::string, Value, std::less<>>;

using StringSet = std::set<std::string, std::less<>>;

}  // namespace perigee
