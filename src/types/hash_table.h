#pragma once

#include <memory>
#include <string_view>

#include "types/hash_index.h"

namespace perigee {

template <typename Node>
struct NodeDeleter {
  void operator()(Node* node) const { Node::destroy(node); }
};

template <typename Node>
using Owned = std::unique_ptr<Node, NodeDeleter<Node>>;

// A set of nodes that carry their own keys: the keyspace, and every large hash, set and sorted set. It owns them.
// See HashIndex for the design and the guarantees. A Node has `std::string_view key() const` and
// `static void destroy(Node*)`, and never moves.
//
// Give each table a seed of its own: copying between two that share one would crowd the items together.
template <typename Node>
class HashTable {
 public:
  // A key with its hash, so that a lookup and the change that follows hash it once.
  struct Key {
    std::string_view bytes;
    uint64_t hash;
  };

  explicit HashTable(uint64_t seed)
      : index_([](const void* node) { return static_cast<const Node*>(node)->key(); }, seed) {}
  ~HashTable() { for_each(Node::destroy); }

  size_t size() const { return index_.size(); }
  size_t marked() const { return index_.marked(); }
  size_t starred() const { return index_.starred(); }
  // Of the table alone, without its nodes.
  size_t bytes() const { return index_.bytes(); }

  Key hashed(std::string_view key) const { return {key, index_.hash(key)}; }

  Node* find(std::string_view key) const { return find(hashed(key)); }
  Node* find(const Key& key) const {
    return cast(index_.find(key.hash, [&](void* node) { return equal_bytes(cast(node)->key(), key.bytes); }));
  }

  // For prefetching.
  const HashIndex& index() const { return index_; }

  // The key must be absent.
  Node* insert(const Key& key, Owned<Node> node, Marking marking = Marking::kNone) {
    index_.insert(key.hash, node.get(), marking);
    return node.release();
  }

  // These need `node` to be in the table, and hand it back.
  Owned<Node> replace(const Key& key, Node* node, Owned<Node> replacement, Marking marking = Marking::kNone) {
    index_.replace(key.hash, node, replacement.release(), marking);
    return Owned<Node>(node);
  }
  Owned<Node> extract(const Key& key, Node* node) {
    index_.erase(key.hash, node);
    return Owned<Node>(node);
  }
  void set_marking(const Key& key, Node* node, Marking marking) { index_.replace(key.hash, node, node, marking); }

  // Has an effect only on an empty table.
  void reserve(size_t count) { index_.reserve(count); }
  void reseed(uint64_t seed) { index_.reseed(seed); }

  // For a table that is being destroyed in steps: gives up several hundred nodes, and says whether any are left.
  bool shed(const auto& take) {
    return index_.shed([&](void* node) { take(Owned<Node>(cast(node))); });
  }
  bool shed() {
    return shed([](Owned<Node> /*node*/) {});
  }

  // Visitors take a Node*.
  void for_each(const auto& visit) const {
    index_.for_each([&](void* node) { visit(cast(node)); });
  }
  uint64_t scan(uint64_t cursor, size_t count, const auto& visit) const {
    return index_.scan(cursor, count, [&](void* node) { visit(cast(node)); });
  }
  uint64_t scan_marked(uint64_t cursor, const auto& visit) const {
    return index_.scan_marked(cursor, [&](void* node) { visit(cast(node)); });
  }

  Node* random_node(Random& random) const { return cast(index_.random_item(random)); }
  Node* random_starred(Random& random) const { return cast(index_.random_starred(random)); }

 private:
  static Node* cast(void* item) { return static_cast<Node*>(item); }

  HashIndex index_;
};

}  // namespace perigee
