#include "replication/replica/incoming_snapshot.h"

#include <stdexcept>

namespace perigee::replication {
namespace {

class StoppableSource final : public ByteSource {
 public:
  StoppableSource(ByteSource& source, std::stop_token stop) : source_(source), stop_(std::move(stop)) {}

  uint64_t size() const override { return source_.size(); }
  void read(uint64_t offset, std::span<char> bytes) override {
    if (stop_.stop_requested()) throw std::runtime_error("the full sync was called off");
    source_.read(offset, bytes);
  }

 private:
  ByteSource& source_;
  std::stop_token stop_;
};

// Stands in for the server's store, of which the reading thread may touch nothing.
struct PrivateStore {
  explicit PrivateStore(Engine& engine) : clock(engine.clock), random(engine.random.next()), store(clock, random) {
    store.set_database_count(engine.store.database_count());
    store.access.counts_frequency = engine.store.access.counts_frequency;
  }

  Clock clock;
  Random random;
  Store store;
};

}  // namespace

IncomingSnapshot::IncomingSnapshot(Node& node, std::string_view heading) : node_(node), spool_(Spool::open(node)) {
  constexpr std::string_view kMarked = "$EOF:";
  if (heading.starts_with(kMarked)) {
    end_mark_ = heading.substr(kMarked.size());
  } else if (heading.starts_with('$')) {
    size_ = parse_integer(heading.substr(1)).value_or(-1);
  }
  if (end_mark_.empty() && size_ < 0) throw std::runtime_error("in place of a snapshot it sent " + quote(heading));
}

bool IncomingSnapshot::take(Buffer& input) {
  // What may be the start of the mark stays in the input. A primary sends nothing after it until it is acknowledged.
  const size_t count = end_mark_.empty() ? std::min(input.size(), static_cast<size_t>(size_ - received_))
                                         : input.size() - std::min(input.size(), end_mark_.size());
  spool_->write(input.view().substr(0, count));
  input.consume(count);
  received_ += static_cast<int64_t>(count);
  if (end_mark_.empty() ? received_ != size_ : input.view() != end_mark_) return false;
  input.consume(end_mark_.size());
  start_reading();
  return true;
}

void IncomingSnapshot::start_reading() {
  std::packaged_task<StagedData(std::stop_token)> task(
      [&spool = *spool_, scratch = std::make_unique<PrivateStore>(node_.engine)](std::stop_token stop) {
        StoppableSource source(spool, std::move(stop));
        return read_snapshot(scratch->store, source);
      });
  staged_ = task.get_future();
  reader_ = std::jthread([task = std::move(task), &host = node_.engine.host](std::stop_token stop) mutable {
    task(std::move(stop));
    host.request_turn();
  });
}

bool IncomingSnapshot::is_read() const {
  return staged_.valid() && staged_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace perigee::replication
