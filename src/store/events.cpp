#include "store/events.h"

namespace perigee {
namespace {

// Followed by the subject and the detail.
struct EventHeader {
  Event::Kind kind;
  int db;
  size_t subject_size;
  size_t detail_size;
};

constexpr size_t kLargestIdleEventBuffer = 64 * 1024;

}  // namespace

void EventQueue::push(const Event& event) {
  char* const out = records_.prepare(sizeof(EventHeader) + event.subject.size() + event.detail.size());
  store(out, EventHeader{event.kind, event.db, event.subject.size(), event.detail.size()});
  records_.commit(copy_bytes(copy_bytes(out + sizeof(EventHeader), event.subject), event.detail));
}

void EventQueue::drain(FunctionRef<void(const Event&)> visit) {
  while (!records_.empty()) {
    draining_.swap(records_);
    while (!draining_.empty()) {
      const auto header = load<EventHeader>(draining_.data());
      const char* const subject = draining_.data() + sizeof(header);
      visit({header.kind,
             header.db,
             {subject, header.subject_size},
             {subject + header.subject_size, header.detail_size}});
      draining_.consume(sizeof(header) + header.subject_size + header.detail_size);
    }
    if (draining_.capacity() > kLargestIdleEventBuffer) draining_ = {};
  }
}

}  // namespace perigee
