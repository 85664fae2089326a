// Finding a key, and then a member of its collection, is a chain of cache misses. A batch takes each link for all of
// its commands before the next, so that their misses overlap. Everything here is a guess, and changes nothing.

#include "engine/executor.h"
#include "engine/session.h"

namespace perigee {
namespace {

constexpr size_t kMostPrefetched = 96;
// A table with fewer items stays in the cache.
constexpr size_t kFewestPrefetched = 2048;

// Lookups in hash tables that advance in step.
class Lookups {
 public:
  size_t size() const { return size_; }
  bool full() const { return size_ == kMostPrefetched; }

  void fetch_bucket(const HashIndex& index, std::string_view key) {
    const uint64_t hash = index.hash(key);
    index.prefetch(hash);
    lookups_[size_++] = {&index, hash, nullptr};
  }

  void fetch_items() {
    for (Lookup& lookup : std::span(lookups_, size_)) {
      lookup.item = lookup.index->guess(lookup.hash);
      // Most items straddle two cache lines.
      prefetch_line(lookup.item);
      prefetch_line(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(lookup.item) + 56));
    }
  }

  // Null if there is none, and now and then another key's.
  const void* item(size_t number) const { return lookups_[number].item; }

 private:
  struct Lookup {
    const HashIndex* index;
    uint64_t hash;
    const void* item;
  };

  Lookup lookups_[kMostPrefetched];
  size_t size_ = 0;
};

void fetch_member_buckets(Lookups& members, const HashIndex& index, const Request& request) {
  const auto [first, last, step] = request.command->members;
  const auto size = std::ssize(request.argv);
  for (auto at = last < 0 ? size + last : last; at >= first && at < size && !members.full(); at -= step)
    members.fetch_bucket(index, request.argv[static_cast<size_t>(at)]);
}

}  // namespace

void Executor::prefetch(const Session& session, std::span<const Request> batch) const {
  const HashIndex& keyspace = store_.database(session.db).keyspace().table().index();
  const bool has_many_keys = keyspace.size() >= kFewestPrefetched;

  Lookups keys;
  const Request* askers[kMostPrefetched];
  for (const Request& request : batch) {
    if (request.command == nullptr || (!has_many_keys && request.command->members.first == 0)) continue;
    request.command->for_each_key(request.argv, [&](size_t position, KeyAccess /*access*/) {
      if (keys.full()) return;
      askers[keys.size()] = &request;
      keys.fetch_bucket(keyspace, request.argv[position]);
    });
  }
  if (keys.size() < 2) return;
  keys.fetch_items();

  const auto entry_at = [&](size_t number) { return static_cast<const Entry*>(keys.item(number)); };
  bool names_members = false;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (entry_at(i) != nullptr) entry_at(i)->prefetch_value();
    names_members |= askers[i]->command->members.first != 0;
  }
  // A read goes through a value in order, which the processor foresees. A write may move all of it, or jump to its end.
  for (size_t i = 0; has_many_keys && i < keys.size(); ++i) {
    if (entry_at(i) != nullptr && !askers[i]->command->is(kReadOnly)) entry_at(i)->prefetch_rest_of_value();
  }
  if (!names_members) return;

  Lookups members;
  for (size_t i = 0; i < keys.size(); ++i) {
    const HashIndex* const index = entry_at(i) != nullptr ? entry_at(i)->member_index() : nullptr;
    if (index != nullptr && askers[i]->command->members.first != 0 &&
        (has_many_keys || index->size() >= kFewestPrefetched)) {
      fetch_member_buckets(members, *index, *askers[i]);
    }
  }
  members.fetch_items();
}

}  // namespace perigee
