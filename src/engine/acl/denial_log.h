#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string>

#include "engine/acl/selector.h"
#include "engine/context.h"

namespace perigee {

// What access control has refused, for ACL LOG and INFO.
class DenialLog {
 public:
  struct Item {
    Denial::Reason reason;
    std::string_view context;
    std::string object;
    std::string user;
    std::string client;
    int64_t id;
    int64_t count;
    UnixMs first_at;
    UnixMs last_at;
  };

  // The same refusal again within a minute is counted in the item that it already has.
  void record(const Context& ctx, Denial denial, std::string_view user);
  // After most_items has changed.
  void trim();

  int64_t most_items = 128;
  std::deque<Item> items;            // newest first
  std::array<uint64_t, 4> totals{};  // by reason

 private:
  int64_t next_id_ = 0;
};

}  // namespace perigee
