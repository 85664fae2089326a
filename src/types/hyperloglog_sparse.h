#pragma once

// The sparse form of a HyperLogLog: after the header, runs of equal registers that together cover them all.
//
//   00xxxxxx            x + 1 zeros
//   01xxxxxx xxxxxxxx   x + 1 zeros
//   1vvvvvxx            x + 1 registers that hold v + 1

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perigee::hyperloglog {

inline constexpr size_t kHeaderSize = 16;
inline constexpr unsigned kIndexBits = 14;
inline constexpr size_t kRegisterCount = size_t{1} << kIndexBits;

using Registers = std::array<uint8_t, kRegisterCount>;

// What an element says: that this register is at least this high.
struct Observation {
  size_t index;
  uint8_t rank;
};

struct Run {
  uint8_t rank;
  uint8_t code_size;
  uint32_t length;
};

[[noreturn]] void fail_corrupt();

inline Run read_run(std::string_view value, size_t offset) {
  if (offset >= value.size()) fail_corrupt();
  const auto code = static_cast<uint8_t>(value[offset]);
  if ((code & 0xC0) != 0x40) {
    const bool is_zero = code < 0x80;
    return {static_cast<uint8_t>(is_zero ? 0 : (code >> 2 & 31) + 1), 1, (code & (is_zero ? 63U : 3U)) + 1};
  }
  if (offset + 1 == value.size()) fail_corrupt();
  return {0, 2, ((code & 63U) << 8 | static_cast<uint8_t>(value[offset + 1])) + 1};
}

// The visitor takes the index of a run's first register, and the run, which never reaches past the last.
void for_each_run(std::string_view value, const auto& visit) {
  size_t offset = kHeaderSize;
  for (size_t first = 0; first != kRegisterCount;) {
    const Run run = read_run(value, offset);
    if (first + run.length > kRegisterCount) fail_corrupt();
    visit(first, run);
    first += run.length;
    offset += run.code_size;
  }
  if (offset != value.size()) fail_corrupt();
}

enum class SparseOutcome : uint8_t { kUnchanged, kRaised, kNeedsDense };

// Leaves the same bytes as Redis would.
SparseOutcome raise_sparse(std::string& value, Observation seen);

// Nothing if it needs the dense form.
std::optional<std::string> encode_sparse(std::string_view header, const Registers& registers);

}  // namespace perigee::hyperloglog
