#pragma once

// A key, its value and its expiry, in one allocation:
//
//   header (8 bytes) | expiry (6 or 8, if it has one) | boxed value (8, unless inline) | key | inline string
//
// A short string is inline. Anything else is boxed: a one-pointer value that owns its contents. Six bytes hold a
// time up to the year 10889; a later one takes eight, and so does one that a box must follow, for its alignment.

#include <cstdint>
#include <new>
#include <optional>
#include <string_view>

#include "base/bytes.h"
#include "types/expiry_time.h"
#include "types/hash_table.h"
#include "types/long_string.h"
#include "types/value_type.h"

namespace perigee {

class Entry;
using OwnedEntry = Owned<Entry>;

class alignas(8) Entry {
 public:
  static constexpr size_t kLongestInlineString = 1024;

  static OwnedEntry make_string(std::string_view key, std::string_view value, Expiry expiry = {});

  template <Boxable T>
  static OwnedEntry make(std::string_view key, T value, Expiry expiry = {}) {
    OwnedEntry entry = make_boxed(key, T::kType, expiry);
    new (entry->box()) T(std::move(value));
    return entry;
  }

  static void destroy(Entry* entry);
  // Frees some members of a value that is being destroyed, and says whether another call would free more.
  bool shed();

  // The same value under another key or expiry. A deep copy.
  OwnedEntry clone(std::string_view key, Expiry expiry, Random& random) const;
  // Likewise, but a boxed value is left empty, to be brought over by swap_box().
  OwnedEntry clone_shell(std::string_view key, Expiry expiry) const;
  void swap_box(Entry& other);

  std::string_view key() const { return {key_data(), is_boxed() ? sizes_ : sizes_ >> 16}; }
  ValueType type() const { return static_cast<ValueType>(flags_ >> kTypeShift); }
  bool is_boxed() const { return (flags_ & kBoxed) != 0; }

  bool has_expiry() const { return (flags_ & kExpires) != 0; }
  Expiry expiry() const {
    if (!has_short_expiry()) return has_expiry() ? Expiry(load<UnixMs>(this + 1)) : std::nullopt;
    return UnixMs{load<uint16_t>(reinterpret_cast<const char*>(this + 1) + 4)} << 32 | load<uint32_t>(this + 1);
  }
  // Whether this time can take the place of the present one; and then, putting it there.
  bool can_move_expiry(UnixMs expiry) const { return has_short_expiry() ? is_short(expiry) : has_expiry(); }
  void set_expiry(UnixMs expiry) {
    has_short_expiry() ? static_cast<void>(std::memcpy(static_cast<void*>(this + 1), &expiry, 6))
                       : store(this + 1, expiry);
  }

  // Whether the key, or a field of its hash, has an expiry.
  bool is_volatile() const { return (flags_ & (kExpires | kFieldsExpire)) != 0; }
  bool has_expiring_fields() const { return (flags_ & kFieldsExpire) != 0; }
  // Brings has_expiring_fields() up to date with the value, and says whether that changed it.
  bool review_expiring_fields();

  // The caller has checked type().
  template <Boxable T>
  T& as() {
    return *std::launder(static_cast<T*>(box()));
  }
  template <Boxable T>
  const T& as() const {
    return const_cast<Entry*>(this)->as<T>();
  }
  std::string_view string() const {
    return is_boxed() ? as<LongString>().view() : std::string_view(key_data() + (sizes_ >> 16), sizes_ & 0xFFFF);
  }
  char* string_data() { return const_cast<char*>(string().data()); }
  // Whether an inline string can take this size and still need the same block; and then, giving it that size.
  bool has_room_for(size_t string_size) const {
    return !is_boxed() && string_size <= kLongestInlineString &&
           allocation_size(own_size() - string().size() + string_size) == allocation_size(own_size());
  }
  void resize_string(size_t string_size) { sizes_ = (sizes_ & 0xFFFF0000) | static_cast<uint32_t>(string_size); }

  // Elements of a collection, or bytes of a string.
  size_t value_size() const;
  // All the memory that the entry owns.
  size_t bytes() const { return allocation_size(own_size()) + (is_boxed() ? boxed_bytes() : 0); }
  std::string_view encoding() const;

  // 24 bits that say how recently or how often the key was used: see AccessTracker.
  uint32_t access() const { return access_; }
  void set_access(uint32_t access) { access_ = access; }

  // As much as a small collection usually takes: its size is not known until it has arrived.
  void prefetch_value() const {
    if (!is_boxed()) return;
    const auto address = load<uintptr_t>(const_cast<Entry*>(this)->box());
    for (const uintptr_t offset : {0, 64, 112}) prefetch_line(reinterpret_cast<void*>(address + offset));
  }
  // Once that has arrived: the rest of it, if it is not much.
  void prefetch_rest_of_value() const;
  // What finds the members of a large hash, set or sorted set. Null for anything else.
  const HashIndex* member_index() const;

 private:
  static constexpr uint32_t kExpires = 1;
  static constexpr uint32_t kBoxed = 2;
  static constexpr uint32_t kFieldsExpire = 4;
  static constexpr uint32_t kShortExpiry = 8;
  static constexpr uint32_t kTypeShift = 4;

  Entry(uint32_t flags, uint32_t sizes) : flags_(flags), access_(0), sizes_(sizes) {}

  static OwnedEntry make_boxed(std::string_view key, ValueType type, Expiry expiry);
  static OwnedEntry make_raw(Entry header, std::string_view key, Expiry expiry);

  static bool is_short(UnixMs expiry) { return expiry >> 48 == 0; }
  bool has_short_expiry() const { return (flags_ & kShortExpiry) != 0; }
  size_t key_offset() const {
    return sizeof(Entry) + (flags_ & kExpires) * 8 - (flags_ & kShortExpiry) / 4 + (flags_ & kBoxed) * 4;
  }
  const char* key_data() const { return reinterpret_cast<const char*>(this) + key_offset(); }
  void* box() { return this + 1 + (flags_ & kExpires); }
  size_t own_size() const { return key_offset() + (is_boxed() ? sizes_ : (sizes_ >> 16) + (sizes_ & 0xFFFF)); }
  size_t boxed_bytes() const;

  uint32_t flags_ : 8;
  uint32_t access_ : 24;
  uint32_t sizes_;  // of the key; or of the key and the inline string, 16 bits each
};

}  // namespace perigee
