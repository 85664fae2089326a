#pragma once

// A list of strings: one Packed while it is short, then ListChunks. Work at either end takes constant time, and finding
// an index logarithmic time. An element that is passed in must not be a view into the same list, and a view that is
// handed out lasts until the next change.

#include <algorithm>
#include <string_view>

#include "types/list_chunks.h"
#include "types/packed_or.h"
#include "types/value_type.h"

namespace perigee {

class List {
 public:
  static constexpr ValueType kType = ValueType::kList;

  size_t size() const { return form_.is_packed() ? form_.packed().size() : form_.large().size(); }
  size_t bytes() const { return form_.is_packed() ? form_.packed().bytes() : form_.large().bytes(); }
  // Follows from the contents alone, by Redis's threshold, so that it does not depend on where the chunks divide.
  std::string_view encoding() const;
  List clone(Random& random) const;

  // These two need the element to exist.
  std::string_view at(size_t index) const;
  std::string_view peek(ListEnd end) const {
    const Packed& elements = chunk_at(end);
    return elements.at(end == ListEnd::kFront ? 0 : elements.previous(elements.end()));
  }

  // Visitors take a string_view. The range must be within the list.
  void for_each(const auto& visit) const { for_each(0, size(), visit); }
  void for_each(size_t first, size_t count, const auto& visit) const {
    if (count == 0) return;
    for (auto [number, index] = locate(first); count != 0; ++number, index = 0) {
      const Packed& elements = chunk(number);
      size_t here = std::min(count, elements.size() - index);
      count -= here;
      for (Packed::Offset offset = elements.seek(index); here != 0; --here) {
        const std::string_view element = elements.at(offset);
        offset += Packed::footprint(element.size());
        visit(element);
      }
    }
  }

  // Goes inward from one end, for as long as the visitor returns true.
  void walk(ListEnd from, const auto& visit) const {
    const size_t chunks = chunk_count();
    for (size_t i = 0; i < chunks; ++i) {
      if (!(from == ListEnd::kFront ? walk_forward(chunk(i), visit) : walk_backward(chunk(chunks - 1 - i), visit)))
        return;
    }
  }

  void push_back(std::string_view element) { push(ListEnd::kBack, element); }
  void push(ListEnd end, std::string_view element);
  // Needs that many.
  void pop(ListEnd end, size_t count = 1);
  // Takes time for the chunks between the first index and the last, however many indexes there are.
  void apply(const ListEdit& edit);

  // Hands over the outermost chunk without copying it, or nothing if it has more than `most` elements.
  Packed detach(ListEnd end, size_t most);
  void attach(ListEnd end, Packed elements);

 private:
  static bool walk_forward(const Packed& elements, const auto& visit) {
    for (Packed::Offset offset = 0, end = elements.end(); offset != end; offset = elements.next(offset)) {
      if (!visit(elements.at(offset))) return false;
    }
    return true;
  }
  static bool walk_backward(const Packed& elements, const auto& visit) {
    for (Packed::Offset offset = elements.end(); offset != 0;) {
      offset = elements.previous(offset);
      if (!visit(elements.at(offset))) return false;
    }
    return true;
  }

  size_t chunk_count() const { return form_.is_packed() ? 1 : form_.large().chunk_count(); }
  const Packed& chunk(size_t number) const { return form_.is_packed() ? form_.packed() : form_.large().chunk(number); }
  const Packed& chunk_at(ListEnd end) const { return form_.is_packed() ? form_.packed() : form_.large().chunk_at(end); }
  ListChunks::Place locate(size_t index) const {
    return form_.is_packed() ? ListChunks::Place{0, index} : form_.large().locate(index);
  }

  ListChunks& as_chunks();
  void pack_if_short();

  PackedOr<ListChunks> form_;
};

}  // namespace perigee
