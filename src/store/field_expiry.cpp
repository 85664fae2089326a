#include "store/expiry.h"

namespace perigee {

size_t expire_due_fields(Database& /*db*/, const Entry& /*entry*/, size_t /*most*/) { return 0; }

}  // namespace perigee
