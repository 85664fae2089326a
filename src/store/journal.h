#pragma once

// The undo log of a running script. Each change adds its inverse, as a closure in an arena. A rollback runs them newest
// first, so each meets exactly the state that its change left. A removed entry moves into its closure and is put back
// as the same allocation, which is why closures may hold Entry pointers.

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/bytes.h"

namespace perigee {

class Journal {
 public:
  Journal() = default;
  ~Journal() { commit(); }

  bool active() const { return active_; }
  // What the records themselves take. Values that moved here are not counted: they were the keyspace's.
  size_t bytes() const { return bytes_; }

  void begin() { active_ = true; }
  void commit() { finish(false); }
  void rollback() { finish(true); }

  template <typename Inverse>
  void add(Inverse inverse) {
    using Typed = TypedRecord<Inverse>;
    static_assert(alignof(Typed) <= kAlignment);
    newest_ = new (reserve(sizeof(Typed))) Typed{{newest_, Typed::finish}, std::move(inverse)};
  }

  // A copy that lasts as long as the records do.
  std::string_view keep(std::string_view bytes) {
    auto* const copy = static_cast<char*>(reserve(bytes.size()));
    return {copy, copy_bytes(copy, bytes)};
  }

 private:
  static constexpr size_t kAlignment = alignof(void*);

  struct Record {
    Record* older;
    void (*finish)(Record* record, bool undo);
  };

  template <typename Inverse>
  struct TypedRecord : Record {
    Inverse inverse;

    static void finish(Record* record, bool undo) {
      auto* const self = static_cast<TypedRecord*>(record);
      if (undo) self->inverse();
      std::destroy_at(self);
    }
  };

  // Most scripts never leave the first block.
  void* reserve(size_t size) {
    const size_t offset = bytes_;
    bytes_ += (size + kAlignment - 1) & ~(kAlignment - 1);
    return bytes_ <= sizeof(first_block_) ? first_block_ + offset : overflow_.allocate(size, kAlignment);
  }

  void finish(bool undo) {
    active_ = false;
    while (Record* const record = newest_) {
      newest_ = record->older;
      record->finish(record, undo);
    }
    if (bytes_ > sizeof(first_block_)) overflow_.release();
    bytes_ = 0;
  }

  bool active_ = false;
  Record* newest_ = nullptr;
  size_t bytes_ = 0;
  std::pmr::monotonic_buffer_resource overflow_;
  alignas(kAlignment) char first_block_[16 * 1024];
};

}  // namespace perigee
