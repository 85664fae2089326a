#include "types/list.h"

#include <gtest/gtest.h>

#include <deque>

#include "base/text.h"
#include "support/test_engine.h"

namespace perigee::test {
namespace {

// A List and a std::deque that are given the same changes.
class ListModel {
 public:
  explicit ListModel(uint64_t seed) : random_(seed) {}

  void change() {
    const ListEnd end = random_.below(2) == 0 ? ListEnd::kFront : ListEnd::kBack;
    switch (model_.empty() ? 0 : random_.below(8)) {
      case 0:
      case 1:
      case 2: return push(end);
      case 3: return pop(end);
      case 4: return rotate_chunk(end);
      default: return edit();
    }
  }

  void check() {
    std::deque<std::string_view> forward;
    std::deque<std::string_view> backward;
    list_.clone(random_).for_each([&](std::string_view element) {
      ASSERT_EQ(element, model_.at(forward.size()));
      forward.push_back(model_[forward.size()]);
    });
    list_.walk(ListEnd::kBack, [&](std::string_view element) { return backward.push_front(element), true; });
    ASSERT_EQ(list_.size(), model_.size());
    ASSERT_EQ(forward.size(), model_.size());
    ASSERT_EQ(backward, forward);
    for (size_t index = 0; index < model_.size(); index += 1 + random_.below(16))
      ASSERT_EQ(list_.at(index), model_[index]);
  }

 private:
  std::string element() {
    const size_t padding = random_.below(60) == 0 ? random_.below(6000) : random_.below(400);
    return concat(random_.next(), std::string(padding, '.'));
  }

  void push(ListEnd end) {
    for (size_t left = 1 + random_.below(20); left > 0; --left) {
      list_.push(end, end == ListEnd::kFront ? model_.emplace_front(element()) : model_.emplace_back(element()));
    }
  }

  void pop(ListEnd end) {
    size_t count = 1 + random_.below(model_.size());
    list_.pop(end, count);
    for (; count > 0; --count) end == ListEnd::kFront ? model_.pop_front() : model_.pop_back();
  }

  void rotate_chunk(ListEnd end) {
    Packed chunk = list_.detach(end, random_.below(30));
    const auto moved = static_cast<ptrdiff_t>(chunk.size());
    list_.attach(end == ListEnd::kFront ? ListEnd::kBack : ListEnd::kFront, std::move(chunk));
    std::rotate(model_.begin(), end == ListEnd::kFront ? model_.begin() + moved : model_.end() - moved, model_.end());
  }

  void edit() {
    const size_t erased = random_.below(2);
    std::vector<size_t> indexes(random_.below(3) == 0 ? random_.below(60) : 1);
    for (size_t& index : indexes) index = random_.below(model_.size() + 1 - erased);
    std::sort(indexes.begin(), indexes.end());
    if (erased != 0) indexes.erase(std::unique(indexes.begin(), indexes.end()), indexes.end());
    const std::string text = element();
    const std::vector<std::string_view> inserted(erased != 0 ? random_.below(2) : 1, text);
    list_.apply({indexes, erased, inserted});
    std::reverse(indexes.begin(), indexes.end());
    for (const size_t index : indexes) {
      if (erased != 0) model_.erase(model_.begin() + index);
      if (!inserted.empty()) model_.insert(model_.begin() + index, text);
    }
  }

  Random random_;
  List list_;
  std::deque<std::string> model_;
};

TEST(List, AgreesWithADeque) {
  ListModel model(1);
  for (int step = 0; step < 2500; ++step) {
    model.change();
    ASSERT_NO_FATAL_FAILURE(model.check()) << "step " << step;
  }
}

TEST(List, StaysTightAsItThinsOut) {
  const std::string element(30, 'x');
  List list;
  for (int i = 0; i < 20'000; ++i) list.push(ListEnd::kFront, element);
  EXPECT_LT(list.bytes(), list.size() * 33);
  EXPECT_EQ(list.encoding(), "quicklist");

  std::vector<size_t> most;
  for (size_t index = 0; index < list.size(); ++index) {
    if (index % 20 != 0) most.push_back(index);
  }
  list.apply({most, 1, {}});
  ASSERT_EQ(list.size(), 1000);
  EXPECT_LT(list.bytes(), list.size() * 36);

  list.pop(ListEnd::kBack, 999);
  EXPECT_EQ(list.bytes(), 48);
  EXPECT_EQ(list.encoding(), "listpack");
}

TEST(List, TrimmingInAScriptCopiesAlmostNothing) {
  TestEngine server;
  std::vector<std::string> push = {"RPUSH", "l"};
  for (int i = 0; i < 5000; ++i) push.push_back(concat(std::string(200, '.'), i));
  server.call(push);
  const std::string before = server.run("LRANGE l 0 -1");

  Store& store = server.engine().store;
  store.begin();
  server.run("LTRIM l 2000 2009");
  EXPECT_EQ(server.run("LLEN l"), "10");
  EXPECT_LT(store.journal.bytes(), 50'000);
  store.rollback();
  EXPECT_TRUE(server.run("LRANGE l 0 -1") == before);
}

}  // namespace
}  // namespace perigee::test
