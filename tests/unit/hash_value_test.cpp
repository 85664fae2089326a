#include <gtest/gtest.h>

#include <map>

#include "base/text.h"
#include "support/test_engine.h"
#include "types/hash.h"

namespace perigee::test {
namespace {

using HashModel = std::map<std::string, std::pair<std::string, Expiry>>;

void expect_hash_is(const Hash& hash, const HashModel& model, UnixMs now) {
  HashModel seen;
  hash.for_each([&](const HashField& field) {
    seen[std::string(field.name)] = {std::string(field.value), field.expiry};
  });
  ASSERT_EQ(seen, model);
  ASSERT_EQ(hash.size(), model.size());

  Expiry soonest;
  size_t due = 0;
  for (const auto& [name, rest] : model) {
    const Expiry expiry = rest.second;
    if (expiry) soonest = std::min(*expiry, soonest.value_or(INT64_MAX));
    due += expiry.value_or(now) < now ? 1 : 0;
  }
  ASSERT_EQ(std::pair(hash.next_expiry(), hash.count_due(now)), std::pair(soonest, due));
  ASSERT_TRUE(!soonest || model.at(std::string(hash.next_to_expire().name)).second == soonest);
}

TEST(Hash, AgreesWithAMapInBothForms) {
  for (const size_t longest_value : {64, 70}) {
    Random random(longest_value);
    Hash hash;
    HashModel model;
    for (int step = 0; step < 1500; ++step) {
      const std::string name = concat(random.below(40));
      if (random.below(3) == 0) {
        ASSERT_EQ(hash.erase(name), model.erase(name) != 0);
      } else {
        const std::string value(random.below(2) * random.below(longest_value + 1), static_cast<char>(step));
        const Expiry expiry = random.below(3) != 0 ? Expiry(random.below(50)) : std::nullopt;
        ASSERT_EQ(hash.set({name, value, expiry}, random),
                  model.insert_or_assign(name, std::pair(value, expiry)).second);
        ASSERT_EQ(hash.get(name), value);
      }
      if (step % 500 == 0) hash = hash.clone(random);
      ASSERT_NO_FATAL_FAILURE(expect_hash_is(hash, model, static_cast<UnixMs>(random.below(50)))) << "step " << step;
    }
    EXPECT_EQ(hash.encoding(), longest_value == 64 ? "listpackex" : "hashtable");
  }
}

TEST(Hash, IsPackedUpToRedissLimit) {
  Random random(1);
  Hash hash;
  for (UnixMs i = 0; i < 512; ++i) hash.set({concat(i), "v", i}, random);
  hash.set({"0", "replaced", 1000}, random);
  EXPECT_EQ(hash.encoding(), "listpackex");
  hash.set({"one more", "v"}, random);
  EXPECT_EQ(hash.encoding(), "hashtable");
  EXPECT_EQ(hash.next_to_expire().name, "1");
}

TEST(Hash, AReplicaHidesDueFieldsUntilItWrites) {
  constexpr std::pair<std::string_view, std::string_view> kReads[] = {
      {"HGET h due", "nil"},
      {"HLEN h", "1"},
      {"HKEYS h", R"(["live"])"},
      {"HTTL h FIELDS 2 due live", "[-2, -1]"},
      {"HRANDFIELD h -3", R"(["live", "live", "live"])"},
      {"HSCAN h 0 NOVALUES", R"(["0", ["live"]])"},
  };
  for (const size_t value_size : {1, 100}) {
    TestEngine server;
    Store& store = server.engine().store;
    server.call({"HSET", "h", "due", "5", "live", std::string(value_size, 'v')});
    server.run("HPEXPIRE h 10 FIELDS 1 due");
    store.expiry_mode = ExpiryMode::kHide;
    server.advance(20);
    for (const auto& [command, reply] : kReads) EXPECT_EQ(server.run(command), reply) << command;
    EXPECT_EQ(store.stats.expired_fields, 0);
    EXPECT_EQ(server.run("HINCRBY h due 1"), "1");
    EXPECT_EQ(store.stats.expired_fields, 1);
  }
}

TEST(Hash, TakesWhateverExpiryAPrimarySends) {
  TestEngine server;
  LocalClient primary(server.engine(), Session::Role::kReplay);
  primary.send(as_argv({"HSETEX", "h", "PXAT", "1", "FIELDS", "2", "past", "1", "far", "2"}));
  primary.send(as_argv({"HPEXPIREAT", "h", "9223372036854775807", "XX", "FIELDS", "1", "far"}));
  EXPECT_EQ(server.run("HPEXPIRETIME h FIELDS 2 past far"), "[-2, 70368744177663]");
}

}  // namespace
}  // namespace perigee::test
