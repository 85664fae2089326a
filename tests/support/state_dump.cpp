#include "support/state_dump.h"

#include <algorithm>

#include "base/text.h"

namespace perigee::test {
namespace {

class StateReader {
 public:
  StateReader(TestEngine& server, Likeness likeness) : server_(server), exact_(likeness == Likeness::kExact) {}

  Response call(const std::vector<std::string>& words) {
    constexpr int kDumpingClient = -1;
    return server_.call(words, kDumpingClient);
  }

  std::string describe(const Entry& entry) {
    const std::string key(entry.key());
    // A large collection's order is that of its hash table, which nothing promises.
    const bool ordered = exact_ && entry.encoding() != "hashtable";
    std::string line = concat(quote(key), " ", type_name(entry.type()), " ", entry.expiry().value_or(-1), " ",
                              exact_ ? entry.encoding() : "", " ");
    switch (entry.type()) {
      case ValueType::kString: return line + quote(entry.string());
      case ValueType::kList: return line + call({"LRANGE", key, "0", "-1"}).to_string();
      case ValueType::kSortedSet: return line + call({"ZRANGE", key, "0", "-1", "WITHSCORES"}).to_string();
      case ValueType::kSet: return line + joined(set_members(key), ordered);
      case ValueType::kHash: return line + joined(hash_fields(key), ordered);
      case ValueType::kStream:
        return line + stream_state(call({"XINFO", "STREAM", key, "FULL", "COUNT", "0"})).to_string();
    }
    return line;
  }

 private:
  static std::string joined(std::vector<std::string> items, bool ordered) {
    if (!ordered) std::sort(items.begin(), items.end());
    std::string text;
    for (const auto& item : items) text += item + " ";
    return text;
  }

  std::vector<std::string> set_members(const std::string& key) {
    std::vector<std::string> members;
    for (const Response& member : call({"SMEMBERS", key}).elements) members.push_back(member.to_string());
    return members;
  }

  std::vector<std::string> hash_fields(const std::string& key) {
    const auto pairs = call({"HGETALL", key}).elements;
    std::vector<std::string> ask = {"HPEXPIRETIME", key, "FIELDS", concat(pairs.size() / 2)};
    for (size_t i = 0; i < pairs.size(); i += 2) ask.push_back(pairs[i].text);
    const auto expiries = call(ask).elements;
    std::vector<std::string> fields;
    for (size_t i = 0; i < pairs.size(); i += 2) {
      fields.push_back(concat(pairs[i].to_string(), "=", pairs[i + 1].to_string(), "@", expiries.at(i / 2).integer));
    }
    return fields;
  }

  // Blanks the values that a faithful copy need not share.
  Response stream_state(Response info) const {
    auto& items = info.elements;
    for (size_t i = 0; i < items.size(); ++i) {
      const std::string& name = items[i].text;
      const bool incidental =
          name.starts_with("radix-tree-") || (!exact_ && (name == "seen-time" || name == "active-time"));
      items[i] = stream_state(std::move(items[i]));
      if (incidental && i + 1 < items.size()) items[i + 1] = {};
    }
    return info;
  }

  TestEngine& server_;
  bool exact_;
};

}  // namespace

std::string dump_state(TestEngine& server, Likeness likeness) {
  StateReader reader(server, likeness);
  std::string dump;
  for (int index = 0; index < server.engine().store.database_count(); ++index) {
    Database& db = server.engine().store.database(index);
    if (db.keyspace().size() == 0) continue;
    reader.call({"SELECT", concat(index)});
    std::vector<std::string> keys;
    db.keyspace().table().for_each([&](const Entry* entry) { keys.emplace_back(entry->key()); });
    std::sort(keys.begin(), keys.end());
    for (const auto& key : keys) {
      const Entry* const entry = db.peek(key);
      server.engine().executor.release_effects();
      if (entry != nullptr) dump += concat(index, " ", reader.describe(*entry), "\n");
    }
  }
  return dump;
}

std::string first_difference(const std::string& expected, const std::string& actual) {
  const auto wanted = split(expected, '\n');
  const auto got = split(actual, '\n');
  const auto [left, right] = std::mismatch(wanted.begin(), wanted.end(), got.begin(), got.end());
  if (left == wanted.end() && right == got.end()) return "";
  return concat("expected: ", left != wanted.end() ? *left : "", "\n  actual: ", right != got.end() ? *right : "");
}

}  // namespace perigee::test
