#include "types/hash_table.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "base/text.h"

namespace perigee::test {
namespace {

struct NamedNode {
  std::string name;

  std::string_view key() const { return name; }
  static void destroy(NamedNode* node) { delete node; }
};

using NamedTable = HashTable<NamedNode>;

void insert_named(NamedTable& table, const std::string& name, Marking marking = Marking::kNone) {
  table.insert(table.hashed(name), Owned<NamedNode>(new NamedNode{name}), marking);
}

void erase_named(NamedTable& table, const std::string& name) { table.extract(table.hashed(name), table.find(name)); }

TEST(HashTable, AgreesWithAMapThroughGrowthAndShrinking) {
  NamedTable table(1);
  std::map<std::string, Marking> model;
  Random random(2);
  for (const uint64_t inserts_in_ten : {9, 5, 0}) {
    for (int step = 0; step < 20'000; ++step) {
      const std::string name = concat(random.below(8000));
      ASSERT_EQ(table.find(name) != nullptr, model.contains(name));
      const bool inserts = random.below(10) < inserts_in_ten;
      if (inserts && !model.contains(name)) {
        const uint64_t draw = random.below(50);
        model[name] = draw == 0 ? Marking::kStarred : draw == 1 ? Marking::kMarked : Marking::kNone;
        insert_named(table, name, model[name]);
      }
      if (!inserts && model.erase(name) != 0) erase_named(table, name);
    }
    std::map<std::string, bool> seen;
    table.for_each([&](NamedNode* node) { seen[node->name] = false; });
    uint64_t cursor = 0;
    do {
      cursor = table.scan_marked(cursor, [&](NamedNode* node) { seen[node->name] = true; });
    } while (cursor != 0);
    std::map<std::string, bool> marked;
    size_t starred = 0;
    for (const auto& [name, marking] : model) {
      marked[name] = marking != Marking::kNone;
      starred += marking == Marking::kStarred ? 1 : 0;
    }
    EXPECT_EQ(seen, marked);
    EXPECT_EQ(table.starred(), starred);
    EXPECT_EQ(table.size(), model.size());
    for (int i = 0; i < 20; ++i) EXPECT_EQ(model.at(table.random_starred(random)->name), Marking::kStarred);
  }
}

TEST(HashTable, GivesItsMemoryBack) {
  NamedTable table(1);
  for (int i = 0; i < 20'000; ++i) insert_named(table, concat(i));
  EXPECT_LT(table.bytes(), table.size() * 14);
  for (int i = 3; i < 20'000; ++i) erase_named(table, concat(i));
  EXPECT_LT(table.bytes(), 256U);
}

TEST(HashTable, ScanReturnsWhatStaysExactlyOnce) {
  for (const bool grows : {true, false}) {
    NamedTable table(3);
    for (int i = 0; i < 1000; ++i) insert_named(table, concat("stays", i));
    for (int i = 0; i < 10'000 && !grows; ++i) insert_named(table, concat(i));
    std::multiset<std::string> seen;
    uint64_t cursor = 0;
    int changed = 0;
    do {
      cursor = table.scan(cursor, 10, [&](NamedNode* node) {
        if (node->name.starts_with("stays")) seen.insert(node->name);
      });
      for (int i = 0; i < 100 && changed < 10'000; ++i)
        grows ? insert_named(table, concat(changed++)) : erase_named(table, concat(changed++));
    } while (cursor != 0);
    EXPECT_EQ(seen.size(), 1000U);
    EXPECT_EQ(std::set(seen.begin(), seen.end()).size(), 1000U);
  }
}

TEST(HashTable, SamplesEvenly) {
  NamedTable table(4);
  // Enough that some segments have split and others have not.
  constexpr int kItems = 1900;
  constexpr int kDrawsEach = 50;
  for (int i = 0; i < kItems; ++i) insert_named(table, concat(i));
  Random random(5);
  std::map<NamedNode*, int> draws;
  for (int i = 0; i < kItems * kDrawsEach; ++i) ++draws[table.random_node(random)];
  double chi_squared = 0;
  for (const auto& [node, count] : draws)
    chi_squared += (count - kDrawsEach) * (count - kDrawsEach) / double{kDrawsEach};
  EXPECT_EQ(std::ssize(draws), kItems);
  EXPECT_LT(chi_squared, kItems * 1.15);
}

}  // namespace
}  // namespace perigee::test
