#include "commands/shared/arguments.h"

#include <algorithm>
#include <cmath>

namespace perigee {
namespace {

int64_t checked_timeout(const Context& ctx, int64_t milliseconds) {
  if (milliseconds < 0) fail("ERR timeout is negative");
  if (!checked_add(milliseconds, ctx.now_ms())) fail("ERR timeout is out of range");
  return milliseconds;
}

}  // namespace

std::optional<TimeUnit> accept_time_unit(Args& args) {
  if (args.accept("EX")) return kInSeconds;
  if (args.accept("PX")) return kInMilliseconds;
  if (args.accept("EXAT")) return kAtSeconds;
  if (args.accept("PXAT")) return kAtMilliseconds;
  return std::nullopt;
}

void fail_expire_time(const Context& ctx) { fail("ERR invalid expire time in '", ctx.command.name, "' command"); }

UnixMs to_deadline(const Context& ctx, int64_t amount, TimeUnit unit) {
  auto time = checked_multiply(amount, unit.milliseconds);
  if (time && !unit.is_absolute) time = checked_add(*time, ctx.now_ms());
  if (!time) fail_expire_time(ctx);
  return *time;
}

int64_t parse_timeout_seconds(const Context& ctx, std::string_view text) {
  const auto seconds = parse_long_double(text);
  if (!seconds) fail("ERR timeout is not a float or out of range");
  const long double milliseconds = std::ceil(*seconds * 1000);
  if (milliseconds > static_cast<long double>(INT64_MAX)) fail("ERR timeout is out of range");
  return checked_timeout(ctx, static_cast<int64_t>(std::max(milliseconds, -1.0L)));
}

int64_t parse_timeout_milliseconds(const Context& ctx, std::string_view text) {
  return checked_timeout(ctx, to_integer(text, "ERR timeout is not an integer or out of range"));
}

IndexRange clip_range(int64_t start, int64_t stop, size_t size) {
  const auto length = static_cast<int64_t>(size);
  start = std::max<int64_t>(start < 0 ? start + length : start, 0);
  stop = std::min(stop < 0 ? stop + length : stop, length - 1);
  if (start > stop) return {};
  return {static_cast<size_t>(start), static_cast<size_t>(stop - start + 1)};
}

std::string add_floats(long double value, long double increment) {
  const long double sum = value + increment;
  if (!std::isfinite(sum)) fail(errors::kNotFinite);
  return long_double_text(sum);
}

Database& parse_database(const Context& ctx, std::string_view text, std::string_view error) {
  const int64_t index = to_integer(text, error);
  if (index < INT32_MIN || index > INT32_MAX) {
    fail(error == errors::kNotInteger ? "ERR value is out of range, value must between -2147483648 and 2147483647"
                                      : error);
  }
  if (index < 0 || index >= ctx.store().database_count()) fail(errors::kNoSuchDatabase);
  return ctx.store().database(static_cast<int>(index));
}

}  // namespace perigee
