#include <gtest/gtest.h>

#include "base/random.h"
#include "replication/history.h"

namespace perigee::replication {
namespace {

std::string backlog_from(const Backlog& backlog, Offset offset) {
  std::string bytes;
  while (offset != backlog.end()) {
    const std::string_view piece = backlog.piece_at(offset);
    bytes += piece;
    offset += static_cast<Offset>(piece.size());
  }
  return bytes;
}

TEST(Backlog, KeepsTheEndOfWhatWasAppended) {
  constexpr Offset kStart = 12'345;
  Random random(1);
  Backlog backlog;
  backlog.restart_at(kStart);
  std::string model;
  for (int step = 0; step < 200; ++step) {
    // Multiples of a power of two often end exactly where a block does.
    std::string bytes(step < 100 ? random.below(5) << 16 : random.below(300'000), static_cast<char>(step));
    if (!bytes.empty()) bytes[random.below(bytes.size())] = '\xff';
    backlog.append(bytes);
    model += bytes;
    const auto kept = static_cast<Offset>(random.below(8) << 16);
    backlog.discard_before(backlog.end() - kept);

    ASSERT_EQ(backlog.end(), kStart + static_cast<Offset>(model.size()));
    ASSERT_LE(backlog.end() - backlog.begin(), kept);
    ASSERT_LE(backlog.memory(), static_cast<size_t>(kept) + (size_t{1} << 19));
    ASSERT_TRUE(backlog_from(backlog, backlog.begin()) == model.substr(static_cast<size_t>(backlog.begin() - kStart)));
  }
}

TEST(History, AnOldIdHoldsOnlyUpToTheBranch) {
  History history;
  EXPECT_FALSE(history.can_continue(history.id(), 0));
  history.adopt("old", 100);
  history.backlog.append("12345");
  history.branch("new");
  history.backlog.append("678");

  EXPECT_FALSE(history.can_continue("old", 99));
  EXPECT_TRUE(history.can_continue("old", 100));
  EXPECT_TRUE(history.can_continue("old", 105));
  EXPECT_FALSE(history.can_continue("old", 106));
  EXPECT_TRUE(history.can_continue("new", 108));
  EXPECT_FALSE(history.can_continue("new", 109));
  EXPECT_FALSE(history.can_continue("other", 100));

  history.forget();
  EXPECT_FALSE(history.can_continue("new", 108));
}

}  // namespace
}  // namespace perigee::replication
