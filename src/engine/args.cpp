#include "engine/args.h"

namespace perigee {

int64_t Args::next_integer_in(int64_t least, int64_t most, std::string_view error) {
  const int64_t value = next_integer(error.empty() ? errors::kNotInteger : error);
  if (value >= least && value <= most) return value;
  if (!error.empty()) fail(error);
  fail("ERR value is out of range, value must between ", least, " and ", most);
}

}  // namespace perigee
