// The commands on single places.

#include "commands/geo/geo_commands.h"

#include <cmath>
#include <string>

#include "commands/families.h"
#include "commands/sorted_set/scores.h"

namespace perigee {

GeoPoint next_geo_point(Args& args) {
  const GeoPoint point{args.next_double(), args.next_double()};
  if (!point.is_on_map()) {
    fail("ERR invalid longitude,latitude pair ", std::to_string(point.longitude), ",", std::to_string(point.latitude));
  }
  return point;
}

double next_distance_unit(Args& args) {
  constexpr std::pair<std::string_view, double> kUnits[] = {{"M", 1}, {"KM", 1000}, {"FT", 0.3048}, {"MI", 1609.34}};
  for (const auto& [name, metres] : kUnits) {
    if (args.accept(name)) return metres;
  }
  fail("ERR unsupported unit provided. please use M, KM, FT, MI");
}

void reply_geo_point(Reply& reply, GeoPoint point) {
  reply.array(2);
  reply.real(point.longitude);
  reply.real(point.latitude);
}

void reply_distance(Reply& reply, double distance) {
  constexpr int64_t kScale = 10'000;
  const int64_t scaled = std::llrint(distance * kScale);
  // The fraction is written after a 1, which keeps its zeros and then becomes the point.
  char text[NumberText::kCapacity * 2];
  char* const point = copy_bytes(text, integer_text(scaled / kScale));
  char* const end = copy_bytes(point, integer_text(kScale + scaled % kScale));
  *point = '.';
  reply.bulk({text, end});
}

namespace {

void geoadd(Context& ctx, Args args) {
  const auto key = args.next();
  ScoreOptions options;
  while (options.accept_basic(args)) continue;
  if (args.done() || args.remaining() % 3 != 0 || (options.only_new && options.only_existing)) fail(errors::kSyntax);
  for (Args unchecked = args; !unchecked.done(); unchecked.next()) next_geo_point(unchecked);
  ScoreUpdate update(ctx, key, options);
  while (!args.done()) {
    const double score = next_geo_point(args).score();
    update.apply(args.next(), score);
  }
  update.finish();
}

std::optional<GeoPoint> find_place(const SortedSet* set, std::string_view member) {
  const auto score = set != nullptr ? set->score(member) : std::nullopt;
  return score ? std::optional(GeoPoint::from_score(*score)) : std::nullopt;
}

void geopos(Context& ctx, Args args) {
  const SortedSet* const set = ctx.db.read<SortedSet>(args.next());
  ctx.reply.array(args.remaining());
  for (const auto member : args.rest()) {
    const auto point = find_place(set, member);
    point ? reply_geo_point(ctx.reply, *point) : ctx.reply.null_array();
  }
}

void geohash(Context& ctx, Args args) {
  const SortedSet* const set = ctx.db.read<SortedSet>(args.next());
  ctx.reply.array(args.remaining());
  for (const auto member : args.rest()) {
    const auto point = find_place(set, member);
    point ? ctx.reply.bulk(point->geohash()) : ctx.reply.null();
  }
}

void geodist(Context& ctx, Args args) {
  const Argv names = args.take(3);
  if (args.remaining() > 1) fail(errors::kSyntax);
  const double metres_per_unit = args.done() ? 1 : next_distance_unit(args);
  const SortedSet* const set = ctx.db.read<SortedSet>(names[0]);
  const auto from = find_place(set, names[1]);
  const auto to = find_place(set, names[2]);
  from&& to ? reply_distance(ctx.reply, geo_distance(*from, *to) / metres_per_unit) : ctx.reply.null();
}

constexpr Command kGeoCommands[] = {
    {.name = "geoadd",
     .arity = -5,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kUpdates)},
     .members = members_from(4, -1, 3),
     .run = geoadd,
     .syntax = "key [NX | XX] [CH] longitude latitude member [longitude latitude member ...]",
     .summary = "Add places to a sorted set, or move them."},
    {.name = "geopos",
     .arity = -2,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .members = members_from(2),
     .run = geopos,
     .syntax = "key [member [member ...]]",
     .summary = "Get the longitude and latitude of places."},
    {.name = "geohash",
     .arity = -2,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .members = members_from(2),
     .run = geohash,
     .syntax = "key [member [member ...]]",
     .summary = "Get the geohashes of places."},
    {.name = "geodist",
     .arity = -4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .members = members_from(2, 3),
     .run = geodist,
     .syntax = "key member1 member2 [M | KM | FT | MI]",
     .summary = "Get the distance between two places."},
};

}  // namespace

void add_geo_commands(CommandTable& table) {
  table.add(Group::kGeo, kGeoCommands);
  add_geo_search_commands(table);
}

}  // namespace perigee
