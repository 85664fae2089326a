#pragma once

#include <cstdint>
#include <string_view>

#include "base/function_ref.h"
#include "engine/context.h"

// What SRANDMEMBER, HRANDFIELD and ZRANDMEMBER share when they are given a count.
namespace perigee {

// A collection to draw from.
struct Population {
  // A collection of more elements than this must give names that stay at one address.
  static constexpr size_t kLargestPacked = 512;
  using Visitor = FunctionRef<void(std::string_view name, std::string_view value)>;

  size_t size;
  FunctionRef<void(Visitor)> for_each;
  // Visits one element, each as likely as the next.
  FunctionRef<void(Visitor)> draw;
};

// "count [keyword]". A negative count allows repeats.
class RandomElements {
 public:
  using ValueWriter = void (*)(Reply& reply, std::string_view value);

  // Give no keyword if the elements have no values.
  explicit RandomElements(Args args, std::string_view values_keyword = {});

  // The population must not be empty. Values are written as bulk strings, unless by `write_value`.
  void reply(Context& ctx, const Population& population, ValueWriter write_value = nullptr) const;

 private:
  uint64_t count_;
  bool repeats_;
  bool with_values_;
};

}  // namespace perigee
