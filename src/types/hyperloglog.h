#pragma once

// A HyperLogLog is a string in Redis's layout, with Redis's hash and estimator, so that values move between servers:
//
//   "HYLL" | 0 if dense, 1 if sparse | three unused bytes | last count (8 bytes; top bit set when stale) | registers
//
// Dense registers take six bits each, lowest bit first. For the sparse form, see hyperloglog_sparse.h.
//
// Clients can write anything to a string. All that follows needs has_valid_header(), and throws a CommandError on
// finding the registers corrupt.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/hyperloglog_sparse.h"

namespace perigee::hyperloglog {

// Bytes to write over part of a value.
struct Patch {
  size_t offset;
  size_t size;
  uint64_t bytes;

  std::string_view view() const { return {reinterpret_cast<const char*>(&bytes), size}; }
};

bool has_valid_header(std::string_view value);
bool is_dense(std::string_view value);

Observation observe(std::string_view element);
// Nothing if the register is already as high.
std::optional<Patch> raise_dense(std::string_view value, Observation seen);

int64_t count(std::string_view value);
std::optional<int64_t> remembered_count(std::string_view value);
Patch remember_count(int64_t count);
Patch forget_count(std::string_view value);

// A copy of a value, or a new one, to add to. It turns dense when Redis would.
class Draft {
 public:
  explicit Draft(std::optional<std::string_view> value);

  // Says whether a register changed.
  bool add(std::string_view element);
  std::string_view finish();

 private:
  std::string value_;
};

// The highest of each register among several values.
class Union {
 public:
  void add(std::string_view value);

  int64_t count() const;
  // To take the place of `replaced`. It is dense if any of the values was, or if it has to be.
  std::string encode(std::optional<std::string_view> replaced) const;

 private:
  Registers registers_{};
  bool any_dense_ = false;
};

}  // namespace perigee::hyperloglog
