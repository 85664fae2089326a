#include "store/key_writer.h"

namespace perigee {

KeyWriter::KeyWriter(Database& db, std::string_view key)
    : db_(db), key_(db.keyspace().hashed(key)), entry_(db.lookup(key_)) {
  if (entry_ != nullptr) {
    if (store().touches_keys) store().access.touch(*entry_);
  } else if (store().expiry_mode == ExpiryMode::kHide) [[unlikely]] {
    // A write to a writable replica must not meet the key that reads are hiding.
    if (const Entry* const hidden = keyspace().table().find(key_)) lapse(db, *hidden, EventClass::kExpired);
  }
}

KeyWriter::KeyWriter(Database& db, std::string_view key, const Entry& entry)
    : db_(db), key_(db.keyspace().hashed(key)), entry_(const_cast<Entry*>(&entry)) {}

void KeyWriter::settle_edits() {
  if (bytes_before_edits_ == 0) return;
  const size_t total_before = keyspace().bytes();
  keyspace().settle(*entry_, std::exchange(bytes_before_edits_, 0));
  store().removed_bytes += total_before - std::min(total_before, keyspace().bytes());
}

void KeyWriter::install(OwnedEntry entry) {
  settle_edits();
  Keyspace* const space = &keyspace();
  Entry* const fresh = entry.get();
  if (entry_ == nullptr) {
    store().access.start(*fresh);
    space->link(key_, std::move(entry));
    notify(EventClass::kNewKey, "new");
    if (journalling()) store().journal.add([space, fresh] { space->unlink(space->hashed(fresh->key()), fresh); });
  } else {
    fresh->set_access(entry_->access());
    Removed old(store(), space->exchange(key_, entry_, std::move(entry)));
    if (journalling()) {
      store().journal.add([space, fresh, old = std::move(old)]() mutable {
        space->exchange(space->hashed(fresh->key()), fresh, old.take());
      });
    }
  }
  entry_ = fresh;
}

void KeyWriter::assign(OwnedEntry entry) {
  install(std::move(entry));
  note_change();
}

void KeyWriter::assign_string(std::string_view value, Expiry expiry) {
  const bool is_alike = exists() && entry_->type() == ValueType::kString && entry_->has_expiry() == expiry.has_value();
  if (is_alike && entry_->has_room_for(value.size())) {
    const auto put = [entry = entry_](std::string_view bytes) {
      entry->resize_string(bytes.size());
      copy_bytes(entry->string_data(), bytes);
    };
    if (journalling()) store().journal.add([put, old = keep(entry_->string())] { put(old); });
    put(value);
  } else if (!is_alike || !entry_->is_boxed() || value.size() <= Entry::kLongestInlineString || journalling() ||
             !entry_->as<LongString>().try_overwrite(value)) {
    return assign(Entry::make_string(key(), value, expiry));
  }
  note_change();
  if (expiry != entry_->expiry()) set_expiry(expiry);
}

void KeyWriter::overwrite_string(size_t offset, std::string_view bytes) {
  note_change();
  if (journalling()) {
    store().journal.add([entry = entry_, offset, old = keep(entry_->string().substr(offset, bytes.size()))] {
      copy_bytes(entry->string_data() + offset, old);
    });
  }
  copy_bytes(entry_->string_data() + offset, bytes);
}

void KeyWriter::remove() {
  settle_edits();
  Keyspace* const space = &keyspace();
  Removed old(store(), space->unlink(key_, std::exchange(entry_, nullptr)));
  if (!journalling()) return;
  store().journal.add([space, old = std::move(old)]() mutable {
    OwnedEntry entry = old.take();
    const auto key = space->hashed(entry->key());
    space->link(key, std::move(entry));
  });
}

bool KeyWriter::erase() {
  if (!exists()) return false;
  remove();
  note_change();
  return true;
}

void KeyWriter::set_expiry(Expiry expiry) {
  if (!expiry && !entry_->has_expiry()) return;
  settle_edits();
  note_change();
  Keyspace* const space = &keyspace();
  if (expiry && entry_->can_move_expiry(*expiry)) {
    const Expiry old = entry_->expiry();
    if (journalling()) store().journal.add([space, entry = entry_, old] { space->move_expiry(*entry, *old); });
    return space->move_expiry(*entry_, *expiry);
  }
  // Gaining, losing or outgrowing an expiry changes the entry's layout.
  OwnedEntry shell = entry_->clone_shell(key(), expiry);
  Entry* const fresh = shell.get();
  OwnedEntry old = space->exchange_shell(key_, std::exchange(entry_, fresh), std::move(shell));
  if (!journalling()) return;
  store().journal.add([space, fresh, old = std::move(old)]() mutable {
    space->exchange_shell(space->hashed(fresh->key()), fresh, std::move(old));
  });
}

void KeyWriter::move_to(KeyWriter& destination) {
  destination.erase();
  destination.assign(entry_->clone_shell(destination.key(), expiry()));
  destination.entry_->set_access(entry_->access());
  settle_edits();
  const auto swap_values = [from_space = &keyspace(), from = entry_, to_space = &destination.keyspace(),
                            to = destination.entry_] {
    const size_t from_bytes = from->bytes();
    const size_t to_bytes = to->bytes();
    from->swap_box(*to);
    from_space->settle(*from, from_bytes);
    to_space->settle(*to, to_bytes);
  };
  swap_values();
  if (journalling()) store().journal.add(swap_values);
  erase();
}

void KeyWriter::finish() {
  settle_edits();
  const bool is_collection = exists() && entry_->type() != ValueType::kString && entry_->type() != ValueType::kStream;
  if (is_collection && entry_->value_size() == 0) {
    remove();
    notify(EventClass::kGeneric, "del");
  }
  if (change_kind) store().events.key_event(*change_kind, db_.index(), key());
}

void KeyWriter::lapse(Database& db, const Entry& entry, EventClass cause) {
  Store& store = db.store();
  const std::string_view key = entry.key();
  const bool expired = cause == EventClass::kExpired;
  ++(expired ? store.stats.expired_keys : store.stats.evicted_keys);
  store.events.notify(cause, expired ? "expired" : "evicted", db.index(), key);
  store.events.key_event(Event::Kind::kKeyLapsed, db.index(), key);
  store.feed.append(db.index(), as_argv({"DEL", key}), ChangeFeed::kEverybody);
  KeyWriter(db, key, entry).remove();
}

}  // namespace perigee
