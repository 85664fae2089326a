#pragma once

#include <cstdint>
#include <memory>
#include <new>

#include "types/packed.h"

namespace perigee {

// A collection that starts as a Packed and may become a Large, in the space of one pointer. All zero bits is an empty
// Packed; a Large is told by the low bit.
template <typename Large>
class PackedOr {
 public:
  PackedOr() { new (storage_) Packed(); }
  explicit PackedOr(Packed packed) { new (storage_) Packed(std::move(packed)); }
  explicit PackedOr(std::unique_ptr<Large> large) { store(storage_, reinterpret_cast<uintptr_t>(large.release()) | 1); }
  PackedOr(PackedOr&& other) noexcept : PackedOr() { std::swap(storage_, other.storage_); }
  PackedOr& operator=(PackedOr&& other) noexcept {
    std::swap(storage_, other.storage_);
    return *this;
  }
  ~PackedOr() { is_packed() ? std::destroy_at(&packed()) : delete &large(); }

  bool is_packed() const { return (load<uintptr_t>(storage_) & 1) == 0; }

  Packed& packed() { return *std::launder(reinterpret_cast<Packed*>(storage_)); }
  const Packed& packed() const { return *std::launder(reinterpret_cast<const Packed*>(storage_)); }
  Large& large() { return *reinterpret_cast<Large*>(load<uintptr_t>(storage_) - 1); }
  const Large& large() const { return *reinterpret_cast<const Large*>(load<uintptr_t>(storage_) - 1); }

 private:
  alignas(Packed) char storage_[sizeof(Packed)];
};

}  // namespace perigee
