#include "types/geo.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace perigee {
namespace {

constexpr unsigned kFinestGeoStep = 26;
constexpr double kLongitudeLimit = 180;
constexpr double kLatitudeLimit = 85.05112878;  // of the Mercator projection
constexpr double kEarthRadius = 6372797.560856;
constexpr double kHalfEquator = 20037726.37;
constexpr double kRadiansPerDegree = std::numbers::pi / 180;

// Runs of set bits, with gaps as wide: 1, 2, 4, 8, 16 and 32.
constexpr uint64_t kBitRuns[] = {0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F,
                                 0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF, 0x00000000FFFFFFFF};

uint64_t spread_bits(uint64_t bits) {
  for (int i = 4; i >= 0; --i) bits = (bits | bits << (1 << i)) & kBitRuns[i];
  return bits;
}

uint32_t gather_bits(uint64_t bits) {
  bits &= kBitRuns[0];
  for (int i = 0; i < 5; ++i) bits = (bits | bits >> (1 << i)) & kBitRuns[i + 1];
  return static_cast<uint32_t>(bits);
}

struct GeoBounds {
  double west;
  double east;
  double south;
  double north;
};

// A cell of a grid that is 2^step each way.
struct GeoCell {
  uint32_t column;
  uint32_t row;
  unsigned step;

  static GeoCell around(GeoPoint point, unsigned step, double latitude_limit = kLatitudeLimit) {
    const auto index = [step](double degrees, double limit) {
      return static_cast<uint32_t>((degrees + limit) / (limit * 2) * (1U << step));
    };
    return {index(point.longitude, kLongitudeLimit), index(point.latitude, latitude_limit), step};
  }

  uint64_t bits() const { return spread_bits(column) << 1 | spread_bits(row); }

  GeoBounds bounds() const {
    const auto edge = [this](double index, double limit) { return -limit + index / (1U << step) * (limit * 2); };
    return {edge(column, kLongitudeLimit), edge(column + 1.0, kLongitudeLimit), edge(row, kLatitudeLimit),
            edge(row + 1.0, kLatitudeLimit)};
  }

  // Wraps round the map.
  GeoCell moved(int east, int north) const {
    const auto move = [this](uint32_t index, int by) { return by != 0 ? (index + by) & ((1U << step) - 1) : index; };
    return {move(column, east), move(row, north), step};
  }

  GeoArea::Scores scores() const {
    const unsigned shift = (kFinestGeoStep - step) * 2;
    return {static_cast<double>(bits() << shift), static_cast<double>((bits() + 1) << shift)};
  }
};

double meridian_distance(double from_latitude, double to_latitude) {
  return kEarthRadius * std::abs(to_latitude * kRadiansPerDegree - from_latitude * kRadiansPerDegree);
}

GeoBounds bounds_of(const GeoArea& area) {
  const auto [longitude, latitude] = area.centre;
  const double half_height = area.metres_per_unit * (area.is_box ? area.height / 2 : area.radius);
  const double half_width = area.metres_per_unit * (area.is_box ? area.width / 2 : area.radius);
  const double rise = half_height / kEarthRadius / kRadiansPerDegree;
  // It spans the most degrees along the edge that is nearer a pole.
  const double outer_latitude = latitude < 0 ? latitude - rise : latitude + rise;
  const double reach = half_width / kEarthRadius / std::cos(outer_latitude * kRadiansPerDegree) / kRadiansPerDegree;
  return {longitude - reach, longitude + reach, latitude - rise, latitude + rise};
}

// A step whose cells are about as wide as the area. They narrow towards the poles.
unsigned estimate_step(const GeoArea& area) {
  const double diagonal = std::sqrt((area.width / 2) * (area.width / 2) + (area.height / 2) * (area.height / 2));
  double metres = (area.is_box ? diagonal : area.radius) * area.metres_per_unit;
  if (metres == 0) return kFinestGeoStep;
  int step = -1;
  for (; metres < kHalfEquator; metres *= 2) ++step;
  for (const double latitude : {66, 80}) step -= std::abs(area.centre.latitude) > latitude ? 1 : 0;
  return static_cast<unsigned>(std::clamp<int>(step, 1, kFinestGeoStep));
}

bool neighbours_reach(const GeoCell& cell, const GeoBounds& wanted) {
  return cell.moved(0, 1).bounds().north >= wanted.north && cell.moved(0, -1).bounds().south <= wanted.south &&
         cell.moved(1, 0).bounds().east >= wanted.east && cell.moved(-1, 0).bounds().west <= wanted.west;
}

}  // namespace

GeoPoint GeoPoint::from_score(double score) {
  // ZADD can give a member any score at all.
  const auto bits = static_cast<uint64_t>(static_cast<int64_t>(std::clamp(score, -0x1p62, 0x1p62)));
  const GeoBounds cell = GeoCell{gather_bits(bits >> 1), gather_bits(bits), kFinestGeoStep}.bounds();
  return {std::min((cell.west + cell.east) / 2, kLongitudeLimit),
          std::min((cell.south + cell.north) / 2, kLatitudeLimit)};
}

bool GeoPoint::is_on_map() const {
  return std::abs(longitude) <= kLongitudeLimit && std::abs(latitude) <= kLatitudeLimit;
}

double GeoPoint::score() const { return static_cast<double>(GeoCell::around(*this, kFinestGeoStep).bits()); }

std::string GeoPoint::geohash() const {
  constexpr std::string_view kDigits = "0123456789bcdefghjkmnpqrstuvwxyz";
  const uint64_t bits = GeoCell::around(*this, kFinestGeoStep, 90).bits();
  // 52 bits fill only ten characters.
  std::string text(11, '0');
  for (unsigned i = 0; i < 10; ++i) text[i] = kDigits[bits >> (47 - i * 5) & 31];
  return text;
}

// The haversine formula.
double geo_distance(GeoPoint from, GeoPoint to) {
  const double across = std::sin((to.longitude * kRadiansPerDegree - from.longitude * kRadiansPerDegree) / 2);
  if (across == 0) return meridian_distance(from.latitude, to.latitude);
  const double from_latitude = from.latitude * kRadiansPerDegree;
  const double to_latitude = to.latitude * kRadiansPerDegree;
  const double along = std::sin((to_latitude - from_latitude) / 2);
  const double haversine = along * along + std::cos(from_latitude) * std::cos(to_latitude) * across * across;
  return 2 * kEarthRadius * std::asin(std::sqrt(std::min(haversine, 1.0)));
}

std::optional<double> GeoArea::distance_to(GeoPoint point) const {
  const double rise = meridian_distance(point.latitude, centre.latitude);
  if (is_box) {
    if (rise > height * metres_per_unit / 2) return std::nullopt;
    if (geo_distance(point, {centre.longitude, point.latitude}) > width * metres_per_unit / 2) return std::nullopt;
    return geo_distance(centre, point);
  }
  // Most points are ruled out with no trigonometry. The margin leaves those near the edge to the exact test.
  if (rise > radius * metres_per_unit + 1) return std::nullopt;
  const double distance = geo_distance(centre, point);
  return distance <= radius * metres_per_unit ? std::optional(distance) : std::nullopt;
}

std::vector<GeoArea::Scores> GeoArea::covering_scores() const {
  const GeoBounds wanted = bounds_of(*this);
  GeoCell cell = GeoCell::around(centre, estimate_step(*this));
  if (cell.step > 1 && !neighbours_reach(cell, wanted)) cell = GeoCell::around(centre, cell.step - 1);
  const GeoBounds own = cell.bounds();

  // East and north, in the order that decides an unsorted reply.
  constexpr std::pair<int, int> kMoves[] = {{0, 0}, {0, 1},  {0, -1}, {1, 0},  {-1, 0},
                                            {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
  std::vector<Scores> ranges;
  ranges.reserve(std::size(kMoves));
  for (const auto& [east, north] : kMoves) {
    const bool needless = (north < 0 && own.south < wanted.south) || (north > 0 && own.north > wanted.north) ||
                          (east < 0 && own.west < wanted.west) || (east > 0 && own.east > wanted.east);
    if (needless && cell.step >= 2) continue;
    const Scores scores = cell.moved(east, north).scores();
    if (std::find(ranges.begin(), ranges.end(), scores) == ranges.end()) ranges.push_back(scores);
  }
  return ranges;
}

}  // namespace perigee
