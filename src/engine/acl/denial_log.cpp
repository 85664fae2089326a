#include "engine/acl/denial_log.h"

#include <algorithm>

#include "engine/client_line.h"
#include "engine/session.h"

namespace perigee {
namespace {

std::string_view denial_context(const Context& ctx) {
  if (ctx.origin == Origin::kScript) return "lua";
  return ctx.origin == Origin::kTransaction || ctx.session.transaction ? "multi" : "toplevel";
}

}  // namespace

void DenialLog::record(const Context& ctx, Denial denial, std::string_view user) {
  // These come from a client that has just been refused, so it should not be able to make us hold much.
  constexpr size_t kLongestText = 1024;
  constexpr size_t kMostCompared = 10;
  constexpr int64_t kSameWithinMs = 60'000;
  ++totals[static_cast<size_t>(denial.reason)];
  const auto object = denial.reason == Denial::Reason::kCommand ? ctx.command.name : ctx.argv[denial.position];
  Item item{.reason = denial.reason,
            .context = denial_context(ctx),
            .object = std::string(object.substr(0, kLongestText)),
            .user = std::string(user.substr(0, kLongestText)),
            .client = client_line(ctx.engine, ctx.session),
            .id = next_id_,
            .count = 1,
            .first_at = ctx.now_ms(),
            .last_at = ctx.now_ms()};

  const auto end = items.begin() + static_cast<ptrdiff_t>(std::min(items.size(), kMostCompared));
  const auto same = std::find_if(items.begin(), end, [&](const Item& old) {
    return old.reason == item.reason && old.context == item.context && old.object == item.object &&
           old.user == item.user && item.last_at - old.last_at <= kSameWithinMs;
  });
  if (same != end) {
    item.id = same->id;
    item.count += same->count;
    item.first_at = same->first_at;
    items.erase(same);
  } else {
    ++next_id_;
  }
  items.push_front(std::move(item));
  trim();
}

void DenialLog::trim() {
  while (std::cmp_greater(items.size(), most_items)) items.pop_back();
}

}  // namespace perigee
