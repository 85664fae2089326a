#pragma once

#include "engine/context.h"
#include "types/geo.h"

namespace perigee {

void add_geo_search_commands(CommandTable& table);

// "longitude latitude"
GeoPoint next_geo_point(Args& args);
// How many metres are in M, KM, FT or MI.
double next_distance_unit(Args& args);

void reply_geo_point(Reply& reply, GeoPoint point);
// With four decimal places.
void reply_distance(Reply& reply, double distance);

}  // namespace perigee
