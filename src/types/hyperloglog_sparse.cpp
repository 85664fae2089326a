#include "types/hyperloglog_sparse.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"

namespace perigee::hyperloglog {
namespace {

// Redis's default for hll-sparse-max-bytes.
constexpr size_t kLongestSparse = 3000;
constexpr uint8_t kHighestSparseRank = 32;
constexpr size_t kLongestRankRun = 4;

char rank_code(uint8_t rank, size_t length) { return static_cast<char>(0x80 | (rank - 1) << 2 | (length - 1)); }

// Writes at most two bytes, and returns their end.
char* put_run(char* out, uint8_t rank, size_t length) {
  if (length == 0) return out;
  if (rank == 0 && length > 64) *out++ = static_cast<char>(0x40 | (length - 1) >> 8);
  *out = rank != 0 ? rank_code(rank, length) : static_cast<char>(length - 1);
  return out + 1;
}

// How many registers eight one-byte codes cover. Nothing if one of them begins a two-byte code.
std::optional<size_t> length_of_short_codes(uint64_t codes) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  const uint64_t is_rank = codes >> 7 & kEachByte;
  if ((codes >> 6 & kEachByte & ~is_rank) != 0) return std::nullopt;
  const uint64_t lengths = codes & (kEachByte * 63 - is_rank * 60);
  const uint64_t in_pairs = (lengths + (lengths >> 8)) & 0x00FF00FF00FF00FF;
  return (in_pairs * 0x0001000100010001 >> 48) + 8;
}

struct RunPlace {
  size_t offset = kHeaderSize;
  size_t previous_offset = kHeaderSize;  // its own, if it is the first
  size_t first = 0;
};

RunPlace find_run(std::string_view value, size_t index) {
  for (RunPlace place;;) {
    const bool has_word = place.offset + 8 <= value.size();
    const auto leap = has_word ? length_of_short_codes(load<uint64_t>(value.data() + place.offset)) : std::nullopt;
    if (leap && place.first + *leap <= index) {
      place = {place.offset + 8, place.offset + 7, place.first + *leap};
      continue;
    }
    for (const size_t word_end = place.offset + 8; place.offset < word_end;) {
      const Run run = read_run(value, place.offset);
      if (place.first + run.length > index) return place;
      place = {place.offset + run.code_size, place.offset, place.first + run.length};
    }
  }
}

// Joins equal neighbours near a change, looking exactly as far as Redis does.
void join_runs(std::string& value, size_t offset) {
  for (int steps = 5; steps > 0 && offset + 1 < value.size(); --steps) {
    const Run run = read_run(value, offset);
    const bool next_has_rank = run.rank != 0 && (value[offset + 1] & 0x80) != 0;
    const Run next = next_has_rank ? read_run(value, offset + 1) : Run{};
    if (next_has_rank && next.rank == run.rank && run.length + next.length <= kLongestRankRun) {
      value.replace(offset, 2, 1, rank_code(run.rank, run.length + next.length));
    } else {
      offset += run.code_size;
    }
  }
}

}  // namespace

void fail_corrupt() { fail("INVALIDOBJ Corrupted HLL object detected"); }

SparseOutcome raise_sparse(std::string& value, Observation seen) {
  if (seen.rank > kHighestSparseRank) return SparseOutcome::kNeedsDense;
  const RunPlace place = find_run(value, seen.index);
  const Run run = read_run(value, place.offset);
  if (run.rank >= seen.rank) return SparseOutcome::kUnchanged;

  char room[6];
  char* out = put_run(room, run.rank, seen.index - place.first);
  out = put_run(out, seen.rank, 1);
  const std::string_view codes(room, put_run(out, run.rank, place.first + run.length - seen.index - 1));
  if (codes.size() > run.code_size && value.size() + codes.size() - run.code_size > kLongestSparse) {
    return SparseOutcome::kNeedsDense;
  }
  value.replace(place.offset, run.code_size, codes);
  join_runs(value, place.previous_offset);
  return SparseOutcome::kRaised;
}

std::optional<std::string> encode_sparse(std::string_view header, const Registers& registers) {
  std::string value(header);
  for (size_t first = 0, end = 0; first != kRegisterCount; first = end) {
    const uint8_t rank = registers[first];
    if (rank > kHighestSparseRank) return std::nullopt;
    const size_t limit = rank == 0 ? kRegisterCount : std::min(first + kLongestRankRun, kRegisterCount);
    while (end + 8 <= limit && load<uint64_t>(&registers[end]) == 0) end += 8;
    while (end != limit && registers[end] == rank) ++end;
    char codes[2];
    value.append(codes, put_run(codes, rank, end - first));
    if (value.size() > kLongestSparse) return std::nullopt;
  }
  return value;
}

}  // namespace perigee::hyperloglog
