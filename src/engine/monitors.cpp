#include "engine/monitors.h"

#include <fmt/core.h>

#include "engine/redaction.h"
#include "engine/session.h"

namespace perigee {
namespace {

// A script that never ends must not fill memory with lines that cannot be sent yet.
constexpr size_t kMostWaitingMonitorBytes = 64 << 20;

std::string monitor_source(const Context& ctx) {
  if (ctx.origin == Origin::kScript) return "lua";
  const Link::Info info = ctx.session.link.info();
  return info.is_unix ? "unix:" + info.address.substr(0, info.address.rfind(':')) : info.address;
}

}  // namespace

void Monitors::add(Session& session) {
  if (!session.is(Session::kMonitoring)) sessions_.push_back(&session);
  session.set(Session::kMonitoring, true);
}

void Monitors::remove(Session& session) {
  if (session.is(Session::kMonitoring)) std::erase(sessions_, &session);
  session.set(Session::kMonitoring, false);
}

void Monitors::record(const Context& ctx) {
  const bool hidden = ctx.command.is(kAdmin | kSkipMonitor) && !ctx.command.is(kRunsScript);
  if (hidden || lines_.size() > kMostWaitingMonitorBytes) return;
  const int64_t now = ctx.store().clock.now_us();
  lines_ += fmt::format("+{}.{:06} [{} {}]", now / 1'000'000, now % 1'000'000, ctx.session.db, monitor_source(ctx));
  for (const auto word : without_secrets(ctx)) lines_ += " " + quote(word);
  lines_ += "\r\n";
}

void Monitors::deliver() {
  if (!has_lines()) return;
  for (Session* session : sessions_) {
    session->reply.buffer().append(lines_);
    session->link.wake();
  }
  lines_ = std::string();
}

}  // namespace perigee
