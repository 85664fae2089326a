#include "store/change_feed.h"

#include "base/numbers.h"
#include "resp/encode.h"

namespace perigee {
namespace {

constexpr std::string_view kMulti = "*1\r\n$5\r\nMULTI\r\n";
constexpr std::string_view kExec = "*1\r\n$4\r\nEXEC\r\n";

}  // namespace

void FeedStream::consume(size_t count) {
  constexpr size_t kLargestIdleBuffer = 1 << 20;
  bytes_.consume(count);
  committed_ -= count;
  if (bytes_.empty() && bytes_.capacity() > kLargestIdleBuffer) bytes_ = {};
}

void FeedStream::append(int db, Argv argv) {
  // A unit is known to need MULTI only at its second command, when there is still little to move.
  if (++open_commands_ == 2) bytes_.insert(committed_, kMulti);
  if (db != ChangeFeed::kAnyDb && db != selected_db_) {
    resp::append_command(bytes_, as_argv({"SELECT", integer_text(db)}));
    selected_db_ = db;
  }
  resp::append_command(bytes_, argv);
}

void FeedStream::commit() {
  if (open_commands_ > 1) bytes_.append(kExec);
  position_ += bytes_.size() - committed_;
  committed_ = bytes_.size();
  open_commands_ = 0;
}

void FeedStream::rollback(const Savepoint& savepoint) {
  if (savepoint.open_commands == 1 && open_commands_ > 1) {
    char* const unit = bytes_.data() + committed_;
    std::memmove(unit, unit + kMulti.size(), savepoint.open_bytes);
  }
  bytes_.truncate(committed_ + savepoint.open_bytes);
  open_commands_ = savepoint.open_commands;
  if (selected_db_ != savepoint.selected_db) forget_selected_db();
}

void ChangeFeed::set_attached(Targets stream, bool attached) {
  FeedStream& chosen = stream == kLog ? log_ : replicas_;
  if (chosen.attached_ == attached) return;
  const uint64_t position = chosen.position_;
  chosen = {};
  chosen.position_ = position;
  chosen.attached_ = attached;
  attached_ ^= stream;
}

void ChangeFeed::append_to_streams(int db, Argv argv, Targets to) {
  if ((attached_ & to & kLog) != 0) log_.append(db, argv);
  if ((attached_ & to & kReplicas) != 0) replicas_.append(db, argv);
}

void ChangeFeed::commit() {
  log_.commit();
  replicas_.commit();
}

void ChangeFeed::rollback(const Savepoint& savepoint) {
  log_.rollback(savepoint.log);
  replicas_.rollback(savepoint.replicas);
}

}  // namespace perigee
