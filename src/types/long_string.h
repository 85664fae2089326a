#pragma once

#include <string_view>
#include <utility>

#include "base/memory.h"
#include "types/value_type.h"

namespace perigee {

// A string value that has its own allocation, and can grow in place.
class LongString {
 public:
  static constexpr ValueType kType = ValueType::kString;

  LongString() = default;
  explicit LongString(std::string_view bytes);
  LongString(LongString&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  LongString& operator=(LongString&& other) noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~LongString() { deallocate(header_); }

  // Its bytes are indeterminate.
  static LongString to_be_filled(size_t size);

  LongString clone(Random& /*random*/) const { return LongString(view()); }
  static std::string_view encoding() { return "raw"; }

  size_t size() const { return header_ != nullptr ? header_->size : 0; }
  size_t bytes() const { return header_ != nullptr ? header_->block_size : 0; }
  char* data() { return header_ != nullptr ? reinterpret_cast<char*>(header_ + 1) : nullptr; }
  std::string_view view() const {
    return header_ != nullptr ? std::string_view(reinterpret_cast<const char*>(header_ + 1), header_->size) : "";
  }

  // Takes these bytes in place of its own, if that needs no other allocation.
  bool try_overwrite(std::string_view text);
  // New bytes are zero.
  void resize(size_t new_size);

 private:
  struct Header {
    size_t size;
    size_t block_size;
  };

  void set_size(size_t new_size);

  Header* header_ = nullptr;
};

}  // namespace perigee
