#include "replication/backlog.h"

#include <algorithm>

namespace perigee::replication {

void Backlog::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t used = static_cast<size_t>(end_ - base_) % kBlockSize;
    if (used == 0) blocks_.push_back(spare_ ? std::move(spare_) : std::make_unique_for_overwrite<char[]>(kBlockSize));
    const size_t count = bytes.copy(blocks_.back().get() + used, kBlockSize - used);
    bytes.remove_prefix(count);
    end_ += static_cast<Offset>(count);
  }
}

std::string_view Backlog::piece_at(Offset offset) const {
  if (offset == end_) return {};
  const auto distance = static_cast<size_t>(offset - base_);
  const size_t skipped = distance % kBlockSize;
  return {blocks_[distance / kBlockSize].get() + skipped,
          std::min(kBlockSize - skipped, static_cast<size_t>(end_ - offset))};
}

void Backlog::discard_before(Offset offset) {
  begin_ = std::clamp(offset, begin_, end_);
  for (; static_cast<size_t>(begin_ - base_) >= kBlockSize; base_ += kBlockSize) {
    spare_ = std::move(blocks_.front());
    blocks_.pop_front();
  }
}

void Backlog::restart_at(Offset offset) {
  blocks_.clear();
  spare_.reset();
  base_ = begin_ = end_ = offset;
}

}  // namespace perigee::replication
