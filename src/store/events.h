#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "base/function_ref.h"

namespace perigee {

// The classes of notify-keyspace-events.
enum class EventClass : uint16_t {
  kGeneric = 1 << 0,
  kString = 1 << 1,
  kList = 1 << 2,
  kSet = 1 << 3,
  kHash = 1 << 4,
  kSortedSet = 1 << 5,
  kExpired = 1 << 6,
  kEvicted = 1 << 7,
  kStream = 1 << 8,
  kKeyMiss = 1 << 9,
  kNewKey = 1 << 10,
};

// Something that other clients may be told of.
struct Event {
  enum class Kind : uint8_t {
    kKeyChanged,    // subject: the key
    kKeyLapsed,     // the same, but by expiry or eviction
    kKeyReady,      // wakes blocked clients, but is no change for WATCH or tracking
    kKeyRead,       // by a client that tracks it; detail: the bytes of its id
    kNotification,  // subject: the key; detail: the event's name
    kFlushed,       // of one database; FLUSHALL makes one for each
    kSwapped,       // one for each of the two databases
    kMessage,       // subject: the channel; detail: the message
    kShardMessage,
  };

  Kind kind;
  int db = 0;
  std::string_view subject;
  std::string_view detail;
};

// Holds events until the client's command is over, so that a script that is rolled back has told nobody anything.
class EventQueue {
 public:
  // Changes to keys are queued only while something watches, waits for or tracks a key.
  bool keys_observed() const { return key_observers_ != 0; }
  void add_key_observer() { ++key_observers_; }
  void remove_key_observer() { --key_observers_; }

  // Notifications are queued only for these, a mask of EventClass.
  void set_notified_classes(uint16_t classes) { notified_classes_ = classes; }

  void notify(EventClass event_class, std::string_view name, int db, std::string_view key) {
    if ((notified_classes_ & static_cast<uint16_t>(event_class)) != 0)
      push({Event::Kind::kNotification, db, key, name});
  }
  void key_event(Event::Kind kind, int db, std::string_view key) {
    if (keys_observed()) push({kind, db, key});
  }
  void push(const Event& event);

  bool empty() const { return records_.empty(); }
  size_t bytes() const { return records_.size(); }
  void truncate(size_t bytes) { records_.truncate(bytes); }

  // In order, until none is left: the visitor may add more.
  void drain(FunctionRef<void(const Event&)> visit);

 private:
  size_t key_observers_ = 0;
  uint16_t notified_classes_ = 0;
  Buffer records_;
  Buffer draining_;
};

}  // namespace perigee
