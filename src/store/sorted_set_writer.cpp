#include "store/sorted_set_writer.h"

namespace perigee {

// The order follows from the scores, so restoring a score restores the place.
void Writer<SortedSet>::remember(std::string_view member, double score) {
  on_rollback([kept = keep(member), score](SortedSet& set) { set.put(set.find(kept), kept, score); });
}

void Writer<SortedSet>::put(SortedSet::Place place, std::string_view member, double score) {
  SortedSet& set = edit();
  if (!place.score && !set.fits(member)) {
    SortedSet old = std::exchange(set, set.widened(random()));
    if (journalling()) on_rollback([old = std::move(old)](SortedSet& widened) mutable { widened = std::move(old); });
    place = set.find(member);
  }
  set.put(place, member, score);
  if (!journalling()) return;
  if (place.score) return remember(member, *place.score);
  on_rollback([added = keep(member)](SortedSet& grown) { grown.erase(grown.find(added)); });
}

bool Writer<SortedSet>::remove(std::string_view member) {
  const SortedSet::Place place = find(member);
  if (!place.score) return false;
  edit().erase(place);
  if (journalling()) remember(member, *place.score);
  return true;
}

void Writer<SortedSet>::remove_range(size_t first, size_t count) {
  if (count == 0) return;
  // A few members are quickest to copy. More than a packed set could hold move into the journal instead.
  const bool many = count > SortedSet::kMostPacked;
  if (many && count == size()) return assign(Entry::make(key(), SortedSet()));
  SortedSet& set = edit();
  if (journalling() && many) {
    return on_rollback([first, cutting = set.cut_range(first, count)](SortedSet& rest) mutable {
      rest.restore_range(first, std::move(cutting));
    });
  }
  if (journalling())
    set.for_range(first, count, false, [&](std::string_view member, double score) { remember(member, score); });
  set.erase_range(first, count);
}

}  // namespace perigee
