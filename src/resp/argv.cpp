#include "resp/argv.h"

namespace perigee {

OwnedArgv::OwnedArgv(Argv argv) {
  size_t total = 1;
  for (const auto argument : argv) total += argument.size();
  bytes_.reserve(total);
  views_.reserve(argv.size());
  for (const auto argument : argv) {
    views_.emplace_back(bytes_.data() + bytes_.size(), argument.size());
    bytes_.insert(bytes_.end(), argument.begin(), argument.end());
  }
}

}  // namespace perigee
