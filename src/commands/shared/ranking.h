#pragma once

#include <algorithm>
#include <vector>

namespace perigee {

// Leaves what a stable sort would put first, without sorting the rest.
template <typename Item, typename Less>
void keep_first_in_order(std::vector<Item>& items, size_t count, const Less& less) {
  if (count > 0 && count < items.size() / 2) {
    std::vector<Item> best(count);
    std::partial_sort_copy(items.begin(), items.end(), best.begin(), best.end(), less);
    std::erase_if(items, [&](const Item& item) { return less(best.back(), item); });
  }
  std::stable_sort(items.begin(), items.end(), less);
  items.resize(std::min(count, items.size()));
}

}  // namespace perigee
