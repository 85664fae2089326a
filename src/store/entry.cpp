#include "store/entry.h"

#include <memory>

#include "base/numbers.h"
#include "types/hash.h"
#include "types/list.h"
#include "types/set.h"
#include "types/sorted_set.h"
#include "types/stream.h"

namespace perigee {
namespace {

template <typename AnyEntry, typename Visit>
decltype(auto) visit_boxed(AnyEntry& entry, const Visit& visit) {
  switch (entry.type()) {
    case ValueType::kList: return visit(entry.template as<List>());
    case ValueType::kSet: return visit(entry.template as<Set>());
    case ValueType::kSortedSet: return visit(entry.template as<SortedSet>());
    case ValueType::kHash: return visit(entry.template as<Hash>());
    case ValueType::kStream: return visit(entry.template as<Stream>());
    case ValueType::kString: break;
  }
  return visit(entry.template as<LongString>());
}

}  // namespace

static_assert(sizeof(Entry) == 8);

inline OwnedEntry Entry::make_raw(Entry header, std::string_view key, Expiry expiry) {
  if (expiry) header.flags_ |= kExpires | (!header.is_boxed() && is_short(*expiry) ? kShortExpiry : 0);
  OwnedEntry entry(new (allocate(allocation_size(header.own_size()))) Entry(header));
  if (expiry) entry->set_expiry(*expiry);
  copy_bytes(const_cast<char*>(entry->key_data()), key);
  return entry;
}

OwnedEntry Entry::make_boxed(std::string_view key, ValueType type, Expiry expiry) {
  const uint32_t flags = kBoxed | static_cast<uint32_t>(type) << kTypeShift;
  OwnedEntry entry = make_raw(Entry(flags, static_cast<uint32_t>(key.size())), key, expiry);
  store<void*>(entry->box(), nullptr);
  return entry;
}

OwnedEntry Entry::make_string(std::string_view key, std::string_view value, Expiry expiry) {
  if (value.size() > kLongestInlineString || key.size() > UINT16_MAX) return make(key, LongString(value), expiry);
  OwnedEntry entry = make_raw(Entry(0, static_cast<uint32_t>(key.size() << 16 | value.size())), key, expiry);
  copy_bytes(entry->string_data(), value);
  return entry;
}

void Entry::destroy(Entry* entry) {
  if (entry->is_boxed()) visit_boxed(*entry, [](auto& value) { std::destroy_at(&value); });
  deallocate(entry);
}

bool Entry::shed() {
  return is_boxed() && visit_boxed(*this, [](auto& value) {
           if constexpr (requires { value.shed(); }) return value.shed();
           return false;
         });
}

OwnedEntry Entry::clone(std::string_view key, Expiry expiry, Random& random) const {
  if (!is_boxed()) return make_string(key, string(), expiry);
  return visit_boxed(*this, [&](const auto& value) { return make(key, value.clone(random), expiry); });
}

OwnedEntry Entry::clone_shell(std::string_view key, Expiry expiry) const {
  OwnedEntry shell = is_boxed() ? make_boxed(key, type(), expiry) : make_string(key, string(), expiry);
  shell->access_ = access_;
  return shell;
}

void Entry::swap_box(Entry& other) {
  if (!is_boxed() || !other.is_boxed()) return;
  void* const mine = load<void*>(box());
  store(box(), load<void*>(other.box()));
  store(other.box(), mine);
}

bool Entry::review_expiring_fields() {
  if (type() != ValueType::kHash) return false;
  if (as<Hash>().next_expiry().has_value() == has_expiring_fields()) return false;
  flags_ ^= kFieldsExpire;
  return true;
}

size_t Entry::value_size() const {
  return is_boxed() ? visit_boxed(*this, [](const auto& value) { return value.size(); }) : string().size();
}

void Entry::prefetch_rest_of_value() const {
  constexpr size_t kFirstPart = 176;
  constexpr size_t kLargestPrefetched = 1280;
  const size_t size = is_boxed() ? boxed_bytes() : 0;
  if (size <= kFirstPart || size > kLargestPrefetched) return;
  const auto address = load<uintptr_t>(const_cast<Entry*>(this)->box());
  for (uintptr_t line = (address + kFirstPart) & ~uintptr_t{63}; line < address + size; line += 64)
    prefetch_line(reinterpret_cast<void*>(line));
}

const HashIndex* Entry::member_index() const {
  if (!is_boxed()) return nullptr;
  return visit_boxed(*this, [](const auto& value) -> const HashIndex* {
    if constexpr (requires { value.index(); }) return value.index();
    return nullptr;
  });
}

size_t Entry::boxed_bytes() const {
  return visit_boxed(*this, [](const auto& value) { return value.bytes(); });
}

std::string_view Entry::encoding() const {
  if (is_boxed()) return visit_boxed(*this, [](const auto& value) { return value.encoding(); });
  // Redis's names for its own cases, which tools expect.
  constexpr size_t kLongestEmbstr = 44;
  if (parse_integer(string())) return "int";
  return string().size() <= kLongestEmbstr ? "embstr" : "raw";
}

}  // namespace perigee
