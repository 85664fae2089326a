#include "replication/history.h"

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"

namespace perigee::replication {
namespace {

constexpr char kIdField[] = "repl-id";
constexpr char kOffsetField[] = "repl-offset";
constexpr char kStreamDbField[] = "repl-stream-db";

std::string_view aux_field(const AuxFields& snapshot, std::string_view name) {
  const auto found = snapshot.find(name);
  return found != snapshot.end() ? std::string_view(found->second) : std::string_view();
}

}  // namespace

std::string History::new_id() { return to_hex(secure_random_bytes(kIdLength / 2)); }

bool History::can_continue(std::string_view id, Offset offset) const {
  const bool is_ours = id == id_ || (!previous_id_.empty() && id == previous_id_ && offset <= previous_end_);
  return is_recorded_ && is_ours && backlog.reaches(offset);
}

void History::adopt(std::string id, Offset offset) {
  id_ = std::move(id);
  previous_id_.clear();
  backlog.restart_at(offset);
  is_recorded_ = true;
}

void History::branch(std::string id) {
  previous_id_ = std::exchange(id_, std::move(id));
  previous_end_ = offset();
}

void History::forget() {
  adopt(new_id(), offset());
  is_recorded_ = false;
}

AuxFields History::describe() const {
  if (!is_recorded_) return {};
  return {{kIdField, id_}, {kOffsetField, concat(offset())}, {kStreamDbField, concat(stream_db)}};
}

void History::adopt(const AuxFields& snapshot) {
  const std::string_view id = aux_field(snapshot, kIdField);
  const Offset offset = parse_integer(aux_field(snapshot, kOffsetField)).value_or(-1);
  if (id.size() != kIdLength || offset < 0 || offset > kLargestOffset) return;
  adopt(std::string(id), offset);
  stream_db = stream_db_of(snapshot);
}

int History::stream_db_of(const AuxFields& snapshot) {
  return static_cast<int>(
      std::clamp<int64_t>(parse_integer(aux_field(snapshot, kStreamDbField)).value_or(0), 0, INT32_MAX));
}

}  // namespace perigee::replication
