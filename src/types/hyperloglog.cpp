#include "types/hyperloglog.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/bytes.h"
#include "base/vectorised.h"

namespace perigee::hyperloglog {
namespace {

constexpr size_t kEncodingAt = 4;
constexpr size_t kCountAt = 8;
constexpr uint64_t kStaleCount = uint64_t{1} << 63;
constexpr size_t kDenseSize = kHeaderSize + kRegisterCount * 6 / 8;
constexpr unsigned kRankBits = 64 - kIndexBits;
constexpr std::string_view kEmptyValue("HYLL\1\0\0\0\0\0\0\0\0\0\0\0\x7F\xFF", kHeaderSize + 2);

// How many registers hold each value.
using Histogram = std::array<uint32_t, 64>;

// Austin Appleby's MurmurHash64A, with Redis's seed.
uint64_t murmur_hash(std::string_view bytes) {
  constexpr uint64_t kMultiplier = 0xc6a4a7935bd1e995;
  const auto shift_mix = [](uint64_t word) { return word ^ (word >> 47); };
  uint64_t hash = 0xadc83b19 ^ (bytes.size() * kMultiplier);
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    hash = (hash ^ shift_mix(load<uint64_t>(bytes.data()) * kMultiplier) * kMultiplier) * kMultiplier;
  }
  if (!bytes.empty()) {
    char tail[8] = {};
    copy_bytes(tail, bytes);
    hash = (hash ^ load<uint64_t>(tail)) * kMultiplier;
  }
  return shift_mix(shift_mix(hash) * kMultiplier);
}

// Sixteen registers at a time go between twelve bytes and sixteen, by way of words that hold four each.
using RegisterBytes [[gnu::vector_size(16)]] = uint8_t;
using RegisterWords [[gnu::vector_size(16)]] = uint32_t;

PERIGEE_VECTORISED void raise_to_dense(Registers& registers, std::string_view value) {
  // Each load begins four bytes early, so that the last one stays inside the value.
  const char* in = value.data() + kHeaderSize - 4;
  for (size_t i = 0; i < kRegisterCount; i += 16, in += 12) {
    const auto raw = load<RegisterBytes>(in);
    const auto words = std::bit_cast<RegisterWords>(
        __builtin_shufflevector(raw, raw, 4, 5, 6, 6, 7, 8, 9, 9, 10, 11, 12, 12, 13, 14, 15, 15));
    const auto ranks = std::bit_cast<RegisterBytes>((words & 0x3F) | (words << 2 & 0x3F00) | (words << 4 & 0x3F0000) |
                                                    (words << 6 & 0x3F000000));
    const auto old = load<RegisterBytes>(&registers[i]);
    store(&registers[i], ranks > old ? ranks : old);
  }
}

PERIGEE_VECTORISED void write_dense(char* out, const Registers& registers) {
  for (size_t i = 0; i < kRegisterCount; i += 16, out += 12) {
    const auto words = load<RegisterWords>(&registers[i]);
    const auto raw = std::bit_cast<RegisterBytes>((words & 0x3F) | (words >> 2 & 0xFC0) | (words >> 4 & 0x3F000) |
                                                  (words >> 6 & 0xFC0000));
    const RegisterBytes packed = __builtin_shufflevector(raw, raw, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 3, 3, 3, 3);
    std::memcpy(out, &packed, 12);
  }
}

std::string encode_dense(std::string_view header, const Registers& registers) {
  std::string value(header.substr(0, kHeaderSize));
  value[kEncodingAt] = 0;
  value.resize(kDenseSize);
  write_dense(value.data() + kHeaderSize, registers);
  return value;
}

void raise_to_sparse(Registers& registers, std::string_view value) {
  for_each_run(value, [&](size_t first, Run run) {
    if (run.rank == 0) return;
    for (size_t i = first; i < first + run.length; ++i) registers[i] = std::max(registers[i], run.rank);
  });
}

void apply_patch(std::string& value, const Patch& patch) { copy_bytes(value.data() + patch.offset, patch.view()); }

// Registers take few distinct values, so a vectorised pass for each beats tallying them one by one.
PERIGEE_VECTORISED Histogram histogram_of(const Registers& registers) {
  constexpr size_t kLanes = 128;
  static_assert(kRegisterCount / kLanes <= UINT8_MAX);
  const uint8_t* const ranks = registers.data();
  Histogram histogram{};
  size_t uncounted = kRegisterCount;
  for (uint8_t rank = 0; uncounted != 0; uncounted -= histogram[rank++]) {
    uint8_t tallies[kLanes] = {};
    for (size_t i = 0; i < kRegisterCount; i += kLanes) {
      for (size_t lane = 0; lane < kLanes; ++lane) tallies[lane] += ranks[i + lane] == rank ? 1 : 0;
    }
    histogram[rank] = std::accumulate(std::begin(tallies), std::end(tallies), 0U);
  }
  return histogram;
}

// These three are from Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog sketches" (2017). Each series
// is summed until it stops changing.
double ertl_sigma(double x) {
  if (x == 1) return INFINITY;
  double sum = x;
  for (double weight = 1, before = -1; sum != before; weight *= 2) {
    before = sum;
    x *= x;
    sum += x * weight;
  }
  return sum;
}

double ertl_tau(double x) {
  if (x == 0 || x == 1) return 0;
  double sum = 1 - x;
  for (double weight = 0.5, before = -1; sum != before; weight /= 2) {
    before = sum;
    x = std::sqrt(x);
    sum -= (1 - x) * (1 - x) * weight;
  }
  return sum / 3;
}

int64_t estimate(const Histogram& histogram) {
  constexpr double kSize = kRegisterCount;
  double sum = kSize * ertl_tau((kSize - histogram[kRankBits + 1]) / kSize);
  for (size_t rank = kRankBits; rank >= 1; --rank) sum = (sum + histogram[rank]) / 2;
  sum += kSize * ertl_sigma(histogram[0] / kSize);
  return std::llround(std::numbers::log2e / 2 * kSize * kSize / sum);
}

}  // namespace

bool has_valid_header(std::string_view value) {
  if (value.size() < kHeaderSize || !value.starts_with("HYLL")) return false;
  return is_dense(value) ? value.size() == kDenseSize : value[kEncodingAt] == 1;
}

bool is_dense(std::string_view value) { return value[kEncodingAt] == 0; }

Observation observe(std::string_view element) {
  const uint64_t hash = murmur_hash(element);
  const int zeros = std::countr_zero(hash >> kIndexBits | uint64_t{1} << kRankBits);
  return {hash % kRegisterCount, static_cast<uint8_t>(zeros + 1)};
}

std::optional<Patch> raise_dense(std::string_view value, Observation seen) {
  const size_t bit = kHeaderSize * 8 + seen.index * 6;
  const size_t offset = std::min(bit / 8, kDenseSize - 2);
  const size_t shift = bit - offset * 8;
  const uint64_t pair = load<uint16_t>(value.data() + offset);
  const uint64_t old = pair >> shift & 63;
  if (old >= seen.rank) return std::nullopt;
  return Patch{offset, 2, pair + ((seen.rank - old) << shift)};
}

int64_t count(std::string_view value) {
  if (is_dense(value)) {
    Union alone;
    alone.add(value);
    return alone.count();
  }
  Histogram histogram{};
  for_each_run(value, [&](size_t /*first*/, Run run) { histogram[run.rank] += run.length; });
  return estimate(histogram);
}

std::optional<int64_t> remembered_count(std::string_view value) {
  const auto stored = load<uint64_t>(value.data() + kCountAt);
  return (stored & kStaleCount) == 0 ? std::optional(static_cast<int64_t>(stored)) : std::nullopt;
}

Patch remember_count(int64_t count) { return {kCountAt, 8, static_cast<uint64_t>(count)}; }

Patch forget_count(std::string_view value) {
  return {kCountAt, 8, load<uint64_t>(value.data() + kCountAt) | kStaleCount};
}

Draft::Draft(std::optional<std::string_view> value) {
  constexpr size_t kRoomToGrow = 32;
  value_.reserve(value.value_or(kEmptyValue).size() + kRoomToGrow);
  value_ = value.value_or(kEmptyValue);
}

bool Draft::add(std::string_view element) {
  const Observation seen = observe(element);
  if (!is_dense(value_)) {
    const SparseOutcome outcome = raise_sparse(value_, seen);
    if (outcome != SparseOutcome::kNeedsDense) return outcome == SparseOutcome::kRaised;
    Registers registers{};
    raise_to_sparse(registers, value_);
    value_ = encode_dense(value_, registers);
  }
  const auto patch = raise_dense(value_, seen);
  if (patch) apply_patch(value_, *patch);
  return patch.has_value();
}

std::string_view Draft::finish() {
  apply_patch(value_, forget_count(value_));
  return value_;
}

void Union::add(std::string_view value) {
  if (!is_dense(value)) return raise_to_sparse(registers_, value);
  any_dense_ = true;
  raise_to_dense(registers_, value);
}

int64_t Union::count() const { return estimate(histogram_of(registers_)); }

std::string Union::encode(std::optional<std::string_view> replaced) const {
  const std::string_view header = replaced.value_or(kEmptyValue).substr(0, kHeaderSize);
  auto sparse = any_dense_ ? std::nullopt : encode_sparse(header, registers_);
  std::string value = sparse ? std::move(*sparse) : encode_dense(header, registers_);
  apply_patch(value, forget_count(value));
  return value;
}

}  // namespace perigee::hyperloglog
