#pragma once

// Every write goes through a handle. The handle, not the command, sees to the undo journal, memory accounting, WATCH,
// tracking, waking blocked clients, and deleting a collection that has been emptied. A handle that changes nothing
// leaves no trace, and creates no key.
//
// Hold one handle on a key at a time, and keep the key's bytes alive for as long as the handle.

#include <string_view>
#include <utility>

#include "store/database.h"
#include "store/store.h"

namespace perigee {

// What can be done to a key of any type.
class KeyWriter {
 public:
  KeyWriter(Database& db, std::string_view key);
  KeyWriter(const KeyWriter&) = delete;
  KeyWriter& operator=(const KeyWriter&) = delete;
  ~KeyWriter() {
    if (changed_) finish();
  }

  std::string_view key() const { return key_.bytes; }
  bool exists() const { return entry_ != nullptr; }
  const Entry* entry() const { return entry_; }
  Expiry expiry() const { return exists() ? entry_->expiry() : std::nullopt; }

  // Replaces whatever is there. The entry must carry this handle's key.
  void assign(OwnedEntry entry);
  void assign_string(std::string_view value, Expiry expiry = {});

  // For the destination of a STORE command: assigns `value` and notifies `event`, or deletes the key if it is empty.
  template <Boxable T>
  void store_result(T value, EventClass event_class, std::string_view event) {
    if (value.size() != 0) {
      assign(Entry::make(key(), std::move(value)));
      notify(event_class, event);
    } else if (erase()) {
      notify(EventClass::kGeneric, "del");
    }
  }

  bool erase();
  // These two need the key to exist.
  void set_expiry(Expiry expiry);
  // The value and its expiry replace what the other key held, and nothing is copied.
  void move_to(KeyWriter& destination);

  // A keyspace notification. Commands name their own events; the handle adds "new", and "del" for an emptied key.
  void notify(EventClass event_class, std::string_view event) {
    store().events.notify(event_class, event, db_.index(), key());
  }

  // Deletes a key that has expired or is evicted, and tells the feed.
  static void lapse(Database& db, const Entry& entry, EventClass cause);

 protected:
  // Takes an entry as it is, without expiring it.
  KeyWriter(Database& db, std::string_view key, const Entry& entry);

  Store& store() const { return db_.store(); }
  Random& random() const { return store().random; }
  bool journalling() const { return store().journal.active(); }
  std::string_view keep(std::string_view bytes) const { return store().journal.keep(bytes); }

  // The existing entry, for a change in place.
  Entry& edit_entry() {
    note_change();
    // Step by step, so that what one edit moves to the journal is not hidden by what the next adds.
    if (bytes_before_edits_ != 0 && journalling()) settle_edits();
    if (entry_->is_boxed() && bytes_before_edits_ == 0) bytes_before_edits_ = entry_->bytes();
    return *entry_;
  }

  // Records how to undo a change in place. `inverse` takes the Entry&. Call it only while journalling().
  template <typename Inverse>
  void journal_edit(Inverse inverse) {
    store().journal.add([keyspace = db_.keyspace_.get(), entry = entry_, inverse = std::move(inverse)]() mutable {
      const size_t bytes_before = entry->bytes();
      inverse(*entry);
      keyspace->settle(*entry, bytes_before);
    });
  }

  // Replaces the entry, or makes the first, as one step of a change: the key keeps its history of use.
  void install(OwnedEntry entry);
  // Overwrites part of the existing string, which is long enough.
  void overwrite_string(size_t offset, std::string_view bytes);

  // What observers are told when the handle closes, if anything.
  std::optional<Event::Kind> change_kind = Event::Kind::kKeyChanged;

 private:
  Keyspace& keyspace() const { return *db_.keyspace_; }
  void note_change() {
    changed_ = true;
    ++store().changes;
  }
  void settle_edits();
  void remove();
  void finish();

  Database& db_;
  Keyspace::Key key_;
  Entry* entry_;
  size_t bytes_before_edits_ = 0;  // zero while the keyspace's total is right
  bool changed_ = false;
};

// The base of the handle for a collection. Each operation of a Writer<T> is the change and its inverse:
//
//   void push_back(std::string_view element) {
//     edit().push_back(element);
//     if (journalling()) on_rollback([](List& list) { list.pop_back(); });
//   }
//
// An inverse captures what it needs: bytes through keep(), removed parts by moving them. It restores all that a
// command can observe, the order and the encoding of a small collection included.
template <Boxable T>
class CollectionWriter : public KeyWriter {
 public:
  CollectionWriter(Database& db, std::string_view key) : KeyWriter(db, key) {
    Database::expect_type(entry(), T::kType);
  }

  // Null while the key does not exist.
  const T* get() const { return exists() ? &entry()->template as<T>() : nullptr; }
  size_t size() const { return exists() ? get()->size() : 0; }

 protected:
  CollectionWriter(Database& db, std::string_view key, const Entry& entry) : KeyWriter(db, key, entry) {}

  // The value, created if need be. Calling this counts as a change, so check first whether there will be one.
  T& edit() {
    if (!exists()) install(Entry::make(key(), T()));
    return edit_entry().template as<T>();
  }

  template <typename Inverse>
  void on_rollback(Inverse inverse) {
    journal_edit([inverse = std::move(inverse)](Entry& entry) mutable { inverse(entry.as<T>()); });
  }
};

}  // namespace perigee
