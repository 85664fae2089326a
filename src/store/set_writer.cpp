#include "store/set_writer.h"

namespace perigee {

bool Writer<Set>::add(std::string_view member) {
  Set::Place place = exists() ? get()->find(member) : Set::Place();
  if (place.found) return false;
  Set& set = edit();
  if (!set.fits(member)) {
    Set old = std::exchange(set, set.widened_for(member, random()));
    if (journalling()) on_rollback([old = std::move(old)](Set& widened) mutable { widened = std::move(old); });
    place = set.find(member);
  }
  set.insert(place, member);
  if (journalling()) on_rollback([added = keep(member)](Set& grown) { grown.erase(grown.find(added)); });
  return true;
}

bool Writer<Set>::remove(std::string_view member) {
  const Set::Place place = exists() ? get()->find(member) : Set::Place();
  if (!place.found) return false;
  Set& set = edit();
  if (journalling()) on_rollback([place, removed = keep(member)](Set& shrunk) { shrunk.insert(place, removed); });
  set.erase(place);
  return true;
}

}  // namespace perigee
