#pragma once

#include <cstdint>
#include <new>
#include <string_view>

#include "base/bytes.h"
#include "base/memory.h"
#include "types/hash_table.h"

namespace perigee {

// A member of a large set or sorted set, as a HashTable node in one allocation: the Head, a length (one byte, or 0xFF
// and four more), and the bytes.
template <typename Head>
class TableMember : public Head {
 public:
  static Owned<TableMember> make(std::string_view key, Head head = {}) {
    Owned<TableMember> member(new (allocate(size_for(key.size()))) TableMember{head});
    member->write_key(key);
    return member;
  }
  static void destroy(TableMember* member) { deallocate(member); }

  std::string_view key() const {
    const char* const length = reinterpret_cast<const char*>(this) + kHeadSize;
    const auto size = static_cast<uint8_t>(*length);
    if (size != kLong) return {length + 1, size};
    return {length + 1 + sizeof(uint32_t), load<uint32_t>(length + 1)};
  }
  size_t bytes() const { return allocation_size(size_for(key().size())); }

 protected:
  static size_t size_for(size_t key_size) { return kHeadSize + (key_size < kLong ? 1 : 5) + key_size; }

  void write_key(std::string_view key) {
    char* out = reinterpret_cast<char*>(this) + kHeadSize;
    *out++ = static_cast<char>(key.size() < kLong ? key.size() : kLong);
    if (key.size() >= kLong) {
      store(out, static_cast<uint32_t>(key.size()));
      out += sizeof(uint32_t);
    }
    copy_bytes(out, key);
  }

 private:
  static constexpr size_t kLong = 0xFF;
  static constexpr size_t kHeadSize = std::is_empty_v<Head> ? 0 : sizeof(Head);
};

}  // namespace perigee
