#pragma once

#include <optional>
#include <string_view>

#include "engine/context.h"
#include "types/geo.h"
#include "types/sorted_set.h"

namespace perigee {

// The arguments of a command that searches an area.
class GeoQuery {
 public:
  enum Dialect : uint8_t { kRadius, kRadiusByMember, kSearch, kSearchStore };
  enum class Order : uint8_t { kNone, kNearest, kFarthest };

  // Looks the key up too, since the centre may be one of its members.
  GeoQuery(Context& ctx, Args args, Dialect dialect);

  const SortedSet* set = nullptr;
  GeoArea area;
  Order order = Order::kNone;
  size_t limit = SIZE_MAX;
  bool takes_any = false;  // stop at the limit, rather than find the best
  bool with_distance = false;
  bool with_hash = false;
  bool with_point = false;
  std::optional<std::string_view> destination;
  bool stores_distance = false;

 private:
  void parse_member(Args& args);
  void parse_radius(Args& args);
  void parse_box(Args& args);
  bool accept_reply_option(Args& args);
  bool accept_store_option(Args& args);
  bool accept_search_option(Args& args);
  void check(const Context& ctx) const;

  Dialect dialect_;
  bool from_member_ = false;
  bool from_point_ = false;
  bool by_radius_ = false;
};

}  // namespace perigee
