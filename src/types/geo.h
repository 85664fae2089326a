#pragma once

// Places on a sphere, as scores of a sorted set.
//
// The map is a grid of 2^26 by 2^26 cells, and a score interleaves the bits of a cell's column and row. Any coarser
// cell is then one range of scores, so a search reads the cell around its centre and the eight next to it. The grid,
// the radius of the Earth and the order of each calculation are Redis's, so that scores and distances are too.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace perigee {

// In degrees.
struct GeoPoint {
  double longitude;
  double latitude;

  // The centre of the cell.
  static GeoPoint from_score(double score);

  bool is_on_map() const;
  double score() const;
  // The eleven characters of a standard geohash.
  std::string geohash() const;
};

// In metres.
double geo_distance(GeoPoint from, GeoPoint to);

// A circle, or a box that lies along the meridians. Its sizes are in some unit.
struct GeoArea {
  // From `low` up to, but not including, `high`.
  struct Scores {
    double low;
    double high;

    bool operator==(const Scores&) const = default;
  };

  GeoPoint centre{};
  bool is_box = false;
  double radius = 0;
  double width = 0;
  double height = 0;
  double metres_per_unit = 1;

  // Metres from the centre, for a point that is inside.
  std::optional<double> distance_to(GeoPoint point) const;
  // Distinct ranges that hold every point inside.
  std::vector<Scores> covering_scores() const;
};

}  // namespace perigee
