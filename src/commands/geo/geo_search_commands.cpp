// The commands that find the places in an area.

#include <algorithm>
#include <vector>

#include "commands/geo/geo_commands.h"
#include "commands/geo/geo_query.h"
#include "commands/shared/ranking.h"
#include "commands/sorted_set/scores.h"

namespace perigee {
namespace {

struct FoundPlace {
  std::string_view member;
  double score;
  double distance;  // in the query's unit
};

std::vector<FoundPlace> find_places(const GeoQuery& query) {
  std::vector<FoundPlace> found;
  if (query.set == nullptr) return found;
  const size_t enough = query.takes_any ? query.limit : SIZE_MAX;
  const auto consider = [&](std::string_view member, double score) {
    if (const auto metres = query.area.distance_to(GeoPoint::from_score(score))) {
      found.push_back({member, score, *metres / query.area.metres_per_unit});
    }
    return found.size() < enough;
  };
  for (const auto [low, high] : query.area.covering_scores()) {
    if (found.size() < enough) query.set->for_scores(low, high, consider);
  }
  return found;
}

void order_places(std::vector<FoundPlace>& places, const GeoQuery& query) {
  if (query.order == GeoQuery::Order::kNone) return;
  const double sign = query.order == GeoQuery::Order::kNearest ? 1 : -1;
  keep_first_in_order(places, query.limit, [sign](const FoundPlace& a, const FoundPlace& b) {
    return a.distance * sign < b.distance * sign;
  });
}

void reply_places(Reply& reply, const std::vector<FoundPlace>& places, const GeoQuery& query) {
  const size_t details = size_t{query.with_distance} + size_t{query.with_hash} + size_t{query.with_point};
  reply.array(places.size());
  for (const FoundPlace& place : places) {
    if (details != 0) reply.array(1 + details);
    reply.bulk(place.member);
    if (query.with_distance) reply_distance(reply, place.distance);
    if (query.with_hash) reply.integer(static_cast<int64_t>(place.score));
    if (query.with_point) reply_geo_point(reply, GeoPoint::from_score(place.score));
  }
}

template <GeoQuery::Dialect kDialect>
void search_places(Context& ctx, Args args) {
  const GeoQuery query(ctx, args, kDialect);
  std::vector<FoundPlace> places = find_places(query);
  order_places(places, query);
  if (!query.destination) return reply_places(ctx.reply, places, query);

  std::vector<ScoredMember> members;
  members.reserve(places.size());
  for (const FoundPlace& place : places)
    members.push_back({place.member, query.stores_distance ? place.distance : place.score});
  SortedSet result = make_sorted_set(members, ctx.random());
  const std::string_view event = kDialect == GeoQuery::kSearchStore ? "geosearchstore" : "georadiusstore";
  ctx.db.write_key(*query.destination).store_result(std::move(result), EventClass::kSortedSet, event);
  ctx.reply.integer(std::ssize(places));
}

// The last STORE or STOREDIST is the one that counts.
template <size_t kFirstOption>
void find_georadius_keys(Argv argv, KeyVisitor visit) {
  size_t destination = 0;
  for (size_t i = kFirstOption; i + 1 < argv.size(); ++i) {
    if (equals_ignoring_case(argv[i], "STORE") || equals_ignoring_case(argv[i], "STOREDIST")) destination = ++i;
  }
  if (argv.size() > 1) visit(1, kReads);
  if (destination != 0) visit(destination, kOverwrites);
}

constexpr Command kGeoSearchCommands[] = {
    {.name = "geosearch",
     .arity = -7,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .members = member_at(3),
     .run = search_places<GeoQuery::kSearch>,
     .syntax = "key <FROMMEMBER member | FROMLONLAT longitude latitude> <BYRADIUS radius | BYBOX width height> <M | KM "
               "| FT | MI> [ASC | DESC] [COUNT count [ANY]] [WITHCOORD] [WITHDIST] [WITHHASH]",
     .summary = "Find the places in a circle or a box."},
    {.name = "geosearchstore",
     .arity = -8,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kOverwrites), key_at(2, kReads)},
     .run = search_places<GeoQuery::kSearchStore>,
     .syntax = "destination source <FROMMEMBER member | FROMLONLAT longitude latitude> <BYRADIUS radius | BYBOX width "
               "height> <M | KM | FT | MI> [ASC | DESC] [COUNT count [ANY]] [STOREDIST]",
     .summary = "Store the result of GEOSEARCH."},
    {.name = "georadius",
     .arity = -6,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kReads)},
     .run = search_places<GeoQuery::kRadius>,
     .syntax = "key longitude latitude radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] "
               "[ASC | DESC] [STORE key | STOREDIST key]",
     .summary = "Find or store the places near a point.",
     .find_keys = find_georadius_keys<6>},
    {.name = "georadius_ro",
     .arity = -6,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = search_places<GeoQuery::kRadius>,
     .syntax = "key longitude latitude radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] "
               "[ASC | DESC]",
     .summary = "Find the places near a point."},
    {.name = "georadiusbymember",
     .arity = -5,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kReads)},
     .members = member_at(2),
     .run = search_places<GeoQuery::kRadiusByMember>,
     .syntax = "key member radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | "
               "DESC] [STORE key | STOREDIST key]",
     .summary = "Find or store the places near another.",
     .find_keys = find_georadius_keys<5>},
    {.name = "georadiusbymember_ro",
     .arity = -5,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .members = member_at(2),
     .run = search_places<GeoQuery::kRadiusByMember>,
     .syntax =
         "key member radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | DESC]",
     .summary = "Find the places near another."},
};

}  // namespace

void add_geo_search_commands(CommandTable& table) { table.add(Group::kGeo, kGeoSearchCommands); }

}  // namespace perigee
