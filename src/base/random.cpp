#include "base/random.h"

#include "base/bytes.h"
#include "base/digest.h"

namespace perigee {

Random Random::from_entropy() { return Random(load<uint64_t>(secure_random_bytes(sizeof(uint64_t)).data())); }

}  // namespace perigee
