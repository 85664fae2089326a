#include "types/list.h"

#include <memory>

namespace perigee {

std::string_view List::encoding() const {
  constexpr size_t kLongestListpack = 8192 - 7;
  const size_t payload = form_.is_packed() ? form_.packed().end() : form_.large().payload();
  return payload <= kLongestListpack ? "listpack" : "quicklist";
}

List List::clone(Random& /*random*/) const {
  List copy;
  for (size_t number = 0; number < chunk_count(); ++number) copy.attach(ListEnd::kBack, chunk(number).clone());
  return copy;
}

std::string_view List::at(size_t index) const {
  const auto place = locate(index);
  const Packed& elements = chunk(place.chunk);
  return elements.at(elements.seek(place.index));
}

void List::push(ListEnd end, std::string_view element) {
  if (form_.is_packed() && ListChunks::has_room(form_.packed(), Packed::footprint(element.size()))) {
    return ListChunks::push_onto(form_.packed(), end, element);
  }
  as_chunks().push(end, element);
}

void List::pop(ListEnd end, size_t count) {
  if (form_.is_packed()) return ListChunks::pop_from(form_.packed(), end, count);
  form_.large().pop(end, count);
  pack_if_short();
}

void List::apply(const ListEdit& edit) {
  if (edit.indexes.empty()) return;
  if (size() == 0) {
    for (size_t left = edit.indexes.size(); left != 0; --left) {
      for (const auto element : edit.inserted) push_back(element);
    }
    return;
  }
  if (form_.is_packed() && ListChunks::try_in_place(form_.packed(), 0, edit)) return;
  as_chunks().apply(edit);
  pack_if_short();
}

Packed List::detach(ListEnd end, size_t most) {
  if (chunk_at(end).size() > most) return {};
  if (form_.is_packed()) return std::move(form_.packed());
  Packed elements = form_.large().detach(end);
  pack_if_short();
  return elements;
}

void List::attach(ListEnd end, Packed elements) {
  if (size() == 0) {
    form_.packed() = std::move(elements);
    return;
  }
  as_chunks().attach(end, std::move(elements));
  pack_if_short();
}

ListChunks& List::as_chunks() {
  if (form_.is_packed()) {
    auto chunks = std::make_unique<ListChunks>();
    chunks->attach(ListEnd::kBack, std::move(form_.packed()));
    form_ = PackedOr<ListChunks>(std::move(chunks));
  }
  return form_.large();
}

// It waits for half a chunk, so that a list near the limit does not change form at every push and pop.
void List::pack_if_short() {
  ListChunks& chunks = form_.large();
  if (chunks.payload() > ListChunks::kChunkBytes / 2) return;
  Packed whole = chunks.size() != 0 ? chunks.detach(ListEnd::kFront) : Packed();
  for (size_t number = 0; number < chunks.chunk_count(); ++number) whole.append_all(chunks.chunk(number));
  form_ = PackedOr<ListChunks>(std::move(whole));
}

}  // namespace perigee
