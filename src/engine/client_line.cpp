#include "engine/client_line.h"

#include "engine/acl/acl.h"
#include "engine/engine.h"
#include "engine/pubsub.h"
#include "engine/session.h"
#include "engine/tracking.h"
#include "engine/watches.h"

namespace perigee {
namespace {

std::string client_flags(const Session& session, const Link::Info& link, const Tracking::Tracker* tracker) {
  const std::pair<char, bool> flags[] = {
      {'O', session.is(Session::kMonitoring)},
      {'S', session.role == Session::Role::kReplica},
      {'M', session.role == Session::Role::kPrimary},
      {'P', session.is(Session::kSubscribed)},
      {'x', session.transaction != nullptr},
      {'b', session.is(Session::kBlocked)},
      {'t', tracker != nullptr},
      {'R', tracker != nullptr && tracker->redirect_broken},
      {'B', tracker != nullptr && tracker->broadcast},
      {'d', session.is(Session::kWatchedKeyChanged)},
      {'c', session.is(Session::kClosing)},
      {'U', link.is_unix},
      {'e', session.is(Session::kNoEvict)},
      {'T', session.is(Session::kNoTouch)},
  };
  std::string letters;
  for (const auto& [letter, applies] : flags) {
    if (applies) letters += letter;
  }
  return letters.empty() ? "N" : letters;
}

// Arguments are views into the input, and the output is one buffer that has grown to its peak, never a list.
std::string client_buffers(const Session& session, const Link::Info& link) {
  const Buffer& output = session.reply.buffer();
  return concat(" qbuf=", link.input_bytes, " qbuf-free=", link.input_capacity - link.input_bytes,
                " argv-mem=0 multi-mem=", session.transaction ? session.transaction->bytes : 0,
                " rbs=", output.capacity(), " rbp=", output.capacity(), " obl=", output.size(),
                " oll=0 omem=", output.size(), " tot-mem=", session.memory() + link.input_capacity,
                " events=", output.empty() ? "r" : "rw");
}

}  // namespace

std::string client_line(Engine& engine, const Session& session) {
  using enum PubSub::Kind;
  const Link::Info link = session.link.info();
  const Tracking::Tracker* const tracker = engine.tracking().find(session);
  const auto subscriptions = [&](PubSub::Kind kind) { return engine.pubsub().subscriptions(session, kind).size(); };
  const int64_t now = monotonic_ms();
  return concat(
      "id=", session.id, " addr=", link.address, " laddr=", link.local_address, " fd=", link.descriptor,
      " name=", session.name, " age=", (now - session.opened_at_ms) / 1000,
      " idle=", (now - session.active_at_ms) / 1000, " flags=", client_flags(session, link, tracker),
      " db=", session.db, " sub=", subscriptions(kChannel), " psub=", subscriptions(kPattern),
      " ssub=", subscriptions(kShard),
      " multi=", session.transaction ? static_cast<int64_t>(session.transaction->queued.size()) : -1,
      " watch=", engine.watches().keys_of(session), client_buffers(session, link),
      " cmd=", session.last_command != nullptr ? session.last_command->name : "NULL", " user=", session.user->name(),
      " redir=", tracker != nullptr ? static_cast<int64_t>(tracker->redirect) : -1,
      " resp=", session.reply.resp3() ? 3 : 2, " lib-name=", session.library_name, " lib-ver=", session.library_version,
      " tot-net-in=", session.input_bytes, " tot-net-out=", session.output_bytes, " tot-cmds=", session.commands);
}

}  // namespace perigee
