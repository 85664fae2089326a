#include "persist/rdb/streams.h"
#include "persist/rdb/values.h"
#include "types/hash.h"
#include "types/list.h"
#include "types/set.h"
#include "types/sorted_set.h"

namespace perigee::rdb {
namespace {

void write_strings(Encoder& out, const auto& collection) {
  out.length(collection.size());
  collection.for_each([&out](std::string_view element) { out.string(element); });
}

void write_sorted_set(Encoder& out, const SortedSet& set) {
  out.length(set.size());
  set.for_each([&out](std::string_view member, double score) {
    out.string(member);
    out.fixed(score);
  });
}

// Each field's expiry is counted from just before the earliest, which leaves zero for none.
void write_hash(Encoder& out, const Hash& hash) {
  const Expiry earliest = hash.next_expiry();
  if (earliest) out.fixed(*earliest);
  out.length(hash.size());
  hash.for_each([&](const HashField& field) {
    if (earliest) out.length(field.expiry ? static_cast<uint64_t>(*field.expiry - *earliest) + 1 : 0);
    out.string(field.name);
    out.string(field.value);
  });
}

}  // namespace

Type type_for(const Entry& entry) {
  switch (entry.type()) {
    case ValueType::kList: return Type::kList;
    case ValueType::kSet: return Type::kSet;
    case ValueType::kSortedSet: return Type::kSortedSet;
    case ValueType::kHash: return entry.as<Hash>().next_expiry() ? Type::kExpiringHash : Type::kHash;
    case ValueType::kStream: return Type::kStreamWithCounters;
    case ValueType::kString: break;
  }
  return Type::kString;
}

void write_value(Encoder& out, const Entry& entry) {
  switch (entry.type()) {
    case ValueType::kString: return out.string(entry.string());
    case ValueType::kList: return write_strings(out, entry.as<List>());
    case ValueType::kSet: return write_strings(out, entry.as<Set>());
    case ValueType::kSortedSet: return write_sorted_set(out, entry.as<SortedSet>());
    case ValueType::kHash: return write_hash(out, entry.as<Hash>());
    case ValueType::kStream: return write_stream(out, entry.as<Stream>());
  }
}

void write_libraries(Encoder& out, std::span<const std::string_view> sources) {
  for (const std::string_view source : sources) {
    out.fixed(Opcode::kLibrary);
    out.string(source);
  }
}

}  // namespace perigee::rdb
