#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/context.h"

// Kinds of argument that several families take.
namespace perigee {

// How a command gives a time.
struct TimeUnit {
  int64_t milliseconds;
  bool is_absolute;

  bool operator==(const TimeUnit&) const = default;
};

inline constexpr TimeUnit kInSeconds{1000, false};
inline constexpr TimeUnit kInMilliseconds{1, false};
inline constexpr TimeUnit kAtSeconds{1000, true};
inline constexpr TimeUnit kAtMilliseconds{1, true};

// Consumes EX, PX, EXAT or PXAT.
std::optional<TimeUnit> accept_time_unit(Args& args);

// Fails with "invalid expire time" if it overflows.
UnixMs to_deadline(const Context& ctx, int64_t amount, TimeUnit unit);
[[noreturn]] void fail_expire_time(const Context& ctx);

// The time-out of a blocking command, in milliseconds: from fractional seconds, or from whole milliseconds.
int64_t parse_timeout_seconds(const Context& ctx, std::string_view text);
int64_t parse_timeout_milliseconds(const Context& ctx, std::string_view text);

// A range of indexes, which may count from the end, clipped to a collection as LRANGE and ZRANGE do.
struct IndexRange {
  size_t first = 0;
  size_t count = 0;
};
IndexRange clip_range(int64_t start, int64_t stop, size_t size);

// The sum that INCRBYFLOAT stores.
std::string add_floats(long double value, long double increment);

Database& parse_database(const Context& ctx, std::string_view text, std::string_view error = errors::kNotInteger);

}  // namespace perigee
