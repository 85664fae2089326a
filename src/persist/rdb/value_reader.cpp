#include <cmath>

#include "base/text.h"
#include "persist/rdb/packed_formats.h"
#include "persist/rdb/streams.h"
#include "persist/rdb/values.h"
#include "types/hash.h"
#include "types/list.h"
#include "types/set.h"
#include "types/sorted_set.h"

namespace perigee::rdb {
namespace {

// The latest that Redis can hold, some 8,000 years from now.
constexpr uint64_t kLatestStoredFieldExpiry = (uint64_t{1} << 48) - 1;

UnixMs stored_field_expiry(uint64_t time) { return static_cast<UnixMs>(std::min(time, kLatestStoredFieldExpiry)); }

double parse_stored_score(std::string_view text) { return parse_double(text).value_or(NAN); }

class CollectionReader {
 public:
  CollectionReader(Decoder& in, const ValueHeader& header, Random& random)
      : in_(in), header_(header), random_(random) {}

  OwnedEntry read() {
    using enum PackedFormat;
    if (!is_in_dialect()) refuse_type();
    switch (header_.type) {
      case Type::kList: return keep(plain_list());
      case Type::kListZiplist: return keep(chunked_list(1));
      case Type::kListOfZiplists:
      case Type::kListOfListpacks: return keep(chunked_list(in_.count()));
      case Type::kSet: return keep(plain_set());
      case Type::kSetIntset: return keep(packed_set(kIntset));
      case Type::kSetListpack: return keep(packed_set(kListpack));
      case Type::kSortedSetWithTextScores:
      case Type::kSortedSet: return keep(plain_sorted_set());
      case Type::kSortedSetZiplist: return keep(packed_sorted_set(kZiplist));
      case Type::kSortedSetListpack: return keep(packed_sorted_set(kListpack));
      case Type::kHash:
      case Type::kValkeyExpiringHash:
      case Type::kExpiringHash: return keep(plain_hash());
      case Type::kHashZipmap: return keep(packed_hash_of(kZipmap));
      case Type::kHashZiplist: return keep(packed_hash_of(kZiplist));
      case Type::kHashListpack:
      case Type::kExpiringHashListpack: return keep(packed_hash_of(kListpack));
      case Type::kStream:
      case Type::kStreamWithCounters:
      case Type::kStreamWithActiveTimes:
      case Type::kStreamWithProducers:
      case Type::kStreamWithReleasedEntries: return keep(read_stream(in_, header_.type));
      default: refuse_type();
    }
  }

 private:
  bool is_in_dialect() const {
    return header_.type < Type::kValkeyExpiringHash ||
           header_.version.is_valkey() == (header_.type == Type::kValkeyExpiringHash);
  }

  [[noreturn]] void refuse_type() const {
    const auto number = static_cast<int>(header_.type);
    throw FormatError(number == 6 || number == 7 ? "its type belongs to a module, and Perigee has no modules"
                                                 : concat("Perigee does not have its type, number ", number));
  }

  template <Boxable T>
  OwnedEntry keep(T value) const {
    require(value.size() != 0 || T::kType == ValueType::kStream, "the collection is empty");
    return Entry::make(header_.key, std::move(value), header_.expiry);
  }

  // In groups of `width`.
  std::vector<Element> packed(PackedFormat format, size_t width = 1) {
    std::vector<Element> elements = unpack(format, in_.string());
    require(elements.size() % width == 0, "a packed collection ends in the middle of an item");
    return elements;
  }

  List plain_list() {
    List list;
    for (size_t left = in_.count(); left > 0; --left) list.push_back(in_.string());
    return list;
  }

  List chunked_list(size_t chunks) {
    constexpr uint64_t kSingleElement = 1;
    constexpr uint64_t kPackedElements = 2;
    const bool has_listpacks = header_.type == Type::kListOfListpacks;
    List list;
    for (; chunks > 0; --chunks) {
      const uint64_t kind = has_listpacks ? in_.length() : kPackedElements;
      if (kind == kSingleElement) {
        list.push_back(in_.string());
        continue;
      }
      require(kind == kPackedElements, "a list's chunk is of an unknown kind");
      for (const Element& element : packed(has_listpacks ? PackedFormat::kListpack : PackedFormat::kZiplist)) {
        list.push_back(element.text());
      }
    }
    return list;
  }

  void add(Set& set, std::string_view member) { require(set.add(member, random_), "a member has come twice"); }

  Set plain_set() {
    Set set;
    size_t left = in_.count();
    for (set.reserve(left, random_); left > 0; --left) add(set, in_.string());
    return set;
  }

  Set packed_set(PackedFormat format) {
    Set set;
    for (const Element& element : packed(format)) add(set, element.text());
    return set;
  }

  void add(SortedSet& set, std::string_view member, double score) {
    require(!std::isnan(score), "a score is not a number");
    require(set.set(member, score, random_), "a member has come twice");
  }

  double text_score() {
    switch (const auto size = in_.fixed<uint8_t>()) {
      case 253: return NAN;
      case 254: return INFINITY;
      case 255: return -INFINITY;
      default: return parse_stored_score(in_.raw(size));
    }
  }

  SortedSet plain_sorted_set() {
    SortedSet set;
    size_t left = in_.count();
    for (set.reserve(left, random_); left > 0; --left) {
      name_ = in_.string();
      add(set, name_, header_.type == Type::kSortedSet ? in_.fixed<double>() : text_score());
    }
    return set;
  }

  SortedSet packed_sorted_set(PackedFormat format) {
    SortedSet set;
    const auto elements = packed(format, 2);
    for (size_t i = 0; i < elements.size(); i += 2) {
      add(set, elements[i].text(), parse_stored_score(elements[i + 1].text()));
    }
    return set;
  }

  void add(Hash& hash, const HashField& field) { require(hash.set(field, random_), "a field has come twice"); }

  // Redis puts each field's expiry before it, counted from the earliest. Valkey puts it after, with -1 for none.
  Hash plain_hash() {
    const bool expiry_precedes = header_.type == Type::kExpiringHash;
    const uint64_t earliest = expiry_precedes ? in_.fixed<uint64_t>() : 0;
    Hash hash;
    size_t left = in_.count();
    for (hash.reserve(left, random_); left > 0; --left) {
      const uint64_t delay = expiry_precedes ? in_.length() : 0;
      name_ = in_.string();
      HashField field{name_, in_.string()};
      if (delay != 0) field.expiry = stored_field_expiry(earliest + delay - 1);
      if (header_.type == Type::kValkeyExpiringHash) {
        field.value = value_ = field.value;
        if (const auto time = in_.fixed<uint64_t>(); time != UINT64_MAX) field.expiry = stored_field_expiry(time);
      }
      add(hash, field);
    }
    return hash;
  }

  Hash packed_hash_of(PackedFormat format) {
    const bool has_expiries = header_.type == Type::kExpiringHashListpack;
    if (has_expiries) in_.fixed<uint64_t>();  // the earliest
    const size_t width = has_expiries ? 3 : 2;
    Hash hash;
    const auto elements = packed(format, width);
    for (size_t i = 0; i < elements.size(); i += width) {
      HashField field{elements[i].text(), elements[i + 1].text()};
      const auto time = static_cast<uint64_t>(has_expiries ? elements[i + 2].integer() : 0);
      if (time != 0) field.expiry = stored_field_expiry(time);
      add(hash, field);
    }
    return hash;
  }

  Decoder& in_;
  const ValueHeader& header_;
  Random& random_;
  // Copies of what must outlast the decoder's next read.
  std::string name_;
  std::string value_;
};

}  // namespace

OwnedEntry read_value(Decoder& in, const ValueHeader& header, Random& random) {
  if (header.type == Type::kString) return Entry::make_string(header.key, in.string(), header.expiry);
  return CollectionReader(in, header, random).read();
}

}  // namespace perigee::rdb
