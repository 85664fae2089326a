#include "commands/geo/geo_query.h"

#include "commands/geo/geo_commands.h"

namespace perigee {

GeoQuery::GeoQuery(Context& ctx, Args args, Dialect dialect) : dialect_(dialect) {
  if (dialect == kSearchStore) destination = args.next();
  set = ctx.db.read<SortedSet>(args.next());
  if (dialect == kRadius) {
    area.centre = next_geo_point(args);
    parse_radius(args);
  } else if (dialect == kRadiusByMember && set != nullptr) {
    parse_member(args);
    parse_radius(args);
  } else if (dialect == kRadiusByMember) {
    args.take(3);
  }
  const bool searches = dialect >= kSearch;
  while (!args.done()) {
    if (accept_reply_option(args)) continue;
    if (searches ? !accept_search_option(args) : !(ctx.command.is(kWrite) && accept_store_option(args)))
      fail(errors::kSyntax);
  }
  check(ctx);
  if (limit != SIZE_MAX && order == Order::kNone && !takes_any) order = Order::kNearest;
}

void GeoQuery::parse_member(Args& args) {
  from_member_ = true;
  const auto member = args.next();
  if (set == nullptr) return;
  const auto score = set->score(member);
  if (!score) fail("ERR could not decode requested zset member");
  area.centre = GeoPoint::from_score(*score);
}

void GeoQuery::parse_radius(Args& args) {
  by_radius_ = true;
  area.radius = args.next_double("ERR need numeric radius");
  if (area.radius < 0) fail("ERR radius cannot be negative");
  area.metres_per_unit = next_distance_unit(args);
}

void GeoQuery::parse_box(Args& args) {
  area.is_box = true;
  area.width = args.next_double("ERR need numeric width");
  area.height = args.next_double("ERR need numeric height");
  if (area.width < 0 || area.height < 0) fail("ERR height or width cannot be negative");
  area.metres_per_unit = next_distance_unit(args);
}

bool GeoQuery::accept_reply_option(Args& args) {
  if (args.accept("WITHDIST")) return with_distance = true;
  if (args.accept("WITHHASH")) return with_hash = true;
  if (args.accept("WITHCOORD")) return with_point = true;
  if (args.accept("ANY")) return takes_any = true;
  if (args.accept("ASC")) {
    order = Order::kNearest;
  } else if (args.accept("DESC")) {
    order = Order::kFarthest;
  } else if (args.accept("COUNT")) {
    const int64_t count = args.next_integer();
    if (count <= 0) fail("ERR COUNT must be > 0");
    limit = static_cast<size_t>(count);
  } else {
    return false;
  }
  return true;
}

bool GeoQuery::accept_store_option(Args& args) {
  stores_distance = args.accept("STOREDIST");
  if (!stores_distance && !args.accept("STORE")) return false;
  destination = args.next();
  return true;
}

bool GeoQuery::accept_search_option(Args& args) {
  if (dialect_ == kSearchStore && args.accept("STOREDIST")) return stores_distance = true;
  if (!from_point_ && args.accept("FROMMEMBER")) {
    parse_member(args);
  } else if (!from_member_ && args.remaining() > 2 && args.accept("FROMLONLAT")) {
    from_point_ = true;
    area.centre = next_geo_point(args);
  } else if (!area.is_box && args.remaining() > 2 && args.accept("BYRADIUS")) {
    parse_radius(args);
  } else if (!by_radius_ && args.remaining() > 3 && args.accept("BYBOX")) {
    parse_box(args);
  } else {
    return false;
  }
  return true;
}

void GeoQuery::check(const Context& ctx) const {
  if (destination && (with_distance || with_hash || with_point)) {
    fail("ERR ", dialect_ == kSearchStore ? "GEOSEARCHSTORE" : "STORE option in GEORADIUS",
         " is not compatible with WITHDIST, WITHHASH and WITHCOORD options");
  }
  if (dialect_ >= kSearch && !from_member_ && !from_point_) {
    fail("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for ", ctx.argv[0]);
  }
  if (dialect_ >= kSearch && !by_radius_ && !area.is_box) {
    fail("ERR exactly one of BYRADIUS and BYBOX can be specified for ", ctx.argv[0]);
  }
  if (takes_any && limit == SIZE_MAX) fail("ERR the ANY argument requires COUNT argument");
}

}  // namespace perigee
