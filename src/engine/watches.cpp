#include "engine/watches.h"

#include "engine/session.h"

namespace perigee {

void Watches::add(Session& session, std::string_view key) {
  const bool exists = store_.database(session.db).peek(key) != nullptr;
  const auto watched = by_key_[session.db].try_emplace(std::string(key)).first;
  if (!watched->second.emplace(&session, exists).second) return;
  by_session_[&session].emplace_back(session.db, watched);
  store_.events.add_key_observer();
}

void Watches::clear(Session& session) {
  session.set(Session::kWatchedKeyChanged, false);
  forget_keys(session);
}

void Watches::forget_keys(Session& session) {
  const auto node = by_session_.extract(&session);
  if (node.empty()) return;
  for (const auto& [db, watched] : node.mapped()) {
    watched->second.erase(&session);
    if (watched->second.empty()) by_key_[db].erase(watched);
    store_.events.remove_key_observer();
  }
}

bool Watches::any_changed(Session& session) {
  if (session.is(Session::kWatchedKeyChanged)) return true;
  const auto found = by_session_.find(&session);
  if (found == by_session_.end()) return false;
  for (const auto& [db, watched] : found->second) {
    if (watched->second.at(&session) && store_.database(db).peek(watched->first) == nullptr) return true;
  }
  return false;
}

void Watches::on_key_changed(const Event& event) {
  if (by_session_.empty()) return;
  const Keys& keys = by_key_[event.db];
  const auto watched = keys.find(event.subject);
  if (watched == keys.end()) return;
  std::vector<Session*> overtaken;
  for (const auto& [session, existed] : watched->second) {
    // The removal of a key that was already due changes nothing for those who never saw it.
    if (existed || event.kind != Event::Kind::kKeyLapsed) overtaken.push_back(session);
  }
  // One change settles it, so later ones need not visit these sessions again.
  for (Session* session : overtaken) {
    session->set(Session::kWatchedKeyChanged, true);
    forget_keys(*session);
  }
}

void Watches::on_database_replaced(int db) {
  if (by_session_.empty()) return;
  for (const auto& [key, watchers] : by_key_[db]) {
    const bool exists = store_.database(db).peek(key) != nullptr;
    for (const auto& [session, existed] : watchers) {
      if (existed || exists) session->set(Session::kWatchedKeyChanged, true);
    }
  }
}

size_t Watches::key_count() const {
  size_t count = 0;
  for (const auto& [db, keys] : by_key_) count += keys.size();
  return count;
}

size_t Watches::keys_of(const Session& session) const {
  const auto found = by_session_.find(&session);
  return found != by_session_.end() ? found->second.size() : 0;
}

}  // namespace perigee
