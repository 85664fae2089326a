#include "engine/command.h"

#include <algorithm>

#include "base/numbers.h"

namespace perigee {

void Command::for_each_key(Argv argv, KeyVisitor visit) const {
  if (find_keys != nullptr) return find_keys(argv, visit);
  const auto size = static_cast<int64_t>(argv.size());
  for (const KeySpec& spec : keys) {
    if (spec.first == 0 || spec.first >= size) return;
    int64_t first{spec.first};
    int64_t last = spec.last < 0 ? size + spec.last : spec.last;
    if (spec.counted) {
      const int64_t count = parse_integer(argv[first]).value_or(0);
      if (count <= 0 || count > (size - first - 1) / spec.step) return;
      last = first++ + count * spec.step;
    }
    for (int64_t at = first; at <= std::min(last, size - 1); at += spec.step)
      visit(static_cast<size_t>(at), spec.access);
  }
}

}  // namespace perigee
