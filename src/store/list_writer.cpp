#include "store/list_writer.h"

#include <vector>

namespace perigee {
namespace {

void replace_list_element(List& list, size_t index, std::string_view element) {
  list.apply({{&index, 1}, 1, {&element, 1}});
}

}  // namespace

void Writer<List>::push(ListEnd end, std::span<const std::string_view> elements) {
  List& target = edit();
  for (const auto element : elements) target.push(end, element);
  if (journalling()) on_rollback([end, count = elements.size()](List& list) { list.pop(end, count); });
}

void Writer<List>::pop(ListEnd end, size_t count) {
  if (count == 0) return;
  List& target = edit();
  if (!journalling()) return target.pop(end, count);

  for (;;) {
    Packed chunk = target.detach(end, count);
    if (chunk.empty()) break;
    count -= chunk.size();
    on_rollback([end, chunk = std::move(chunk)](List& list) mutable { list.attach(end, std::move(chunk)); });
    if (count == 0) return;
  }
  size_t left = count;
  target.walk(end, [&](std::string_view element) {
    on_rollback([end, kept = keep(element)](List& list) { list.push(end, kept); });
    return --left != 0;
  });
  target.pop(end, count);
}

void Writer<List>::insert(size_t index, std::string_view element) {
  edit().apply({{&index, 1}, 0, {&element, 1}});
  if (journalling()) on_rollback([index](List& list) { list.apply({{&index, 1}, 1, {}}); });
}

void Writer<List>::replace(size_t index, std::string_view element) {
  List& target = edit();
  if (journalling()) {
    on_rollback([index, old = keep(target.at(index))](List& list) { replace_list_element(list, index, old); });
  }
  replace_list_element(target, index, element);
}

void Writer<List>::erase_copies(std::span<const size_t> indexes, std::string_view element) {
  if (indexes.empty()) return;
  edit().apply({indexes, 1, {}});
  if (!journalling()) return;
  const std::string_view raw_indexes(reinterpret_cast<const char*>(indexes.data()), indexes.size_bytes());
  on_rollback([kept_indexes = keep(raw_indexes), kept = keep(element)](List& list) {
    // Each gap lies as many places earlier as there were copies before it.
    std::vector<size_t> gaps(kept_indexes.size() / sizeof(size_t));
    for (size_t i = 0; i < gaps.size(); ++i) gaps[i] = load<size_t>(kept_indexes.data() + i * sizeof(size_t)) - i;
    list.apply({gaps, 0, {&kept, 1}});
  });
}

}  // namespace perigee
