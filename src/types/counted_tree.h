#pragma once

// A sequence addressed by rank: the order of a large sorted set, a stream's blocks, and pending entries.
//
// It is a B+tree whose inner nodes hold, for each child, the number of items under it and the key of the first. The
// tree compares nothing. Its owner keeps it sorted, by turning a key into a rank with partition_point() and then
// working at that rank. Keys are exact, never stale bounds, so a key may point into its item.
//
// Nodes split in half, except at either end of the tree, so that a sequence that grows in order fills its nodes. A
// sparse node joins a neighbour when the two fit in one with room to spare.
//
// An Item is trivially copyable and has a key(), which must not change while it is in the tree.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#include "base/memory.h"

namespace perigee {

template <typename Item, size_t kSlotsBytes = (sizeof(Item) <= 16 ? 512 : 1024)>
class CountedTree {
  using Key = decltype(std::declval<const Item&>().key());

  struct Child {
    Key first;
    size_t count;
    void* node;
  };

  template <typename Slot>
  struct Node {
    static constexpr size_t kBytes =
        std::is_same_v<Slot, Child> ? std::max(kSlotsBytes, sizeof(Child) * 8) * 2 : kSlotsBytes;
    static constexpr size_t kCapacity = (kBytes - 3 * sizeof(void*)) / sizeof(Slot);

    size_t size;
    Node* previous;
    Node* next;
    Slot slots[kCapacity];

    Slot* end() { return slots + size; }
    void insert(size_t index, const Slot& slot) {
      std::copy_backward(slots + index, end(), end() + 1);
      slots[index] = slot;
      ++size;
    }
    void erase(size_t index, size_t count) {
      std::copy(slots + index + count, end(), slots + index);
      size -= count;
    }
    void take_tail(Node& from, size_t index) {
      std::copy(from.slots + index, from.end(), end());
      size += std::exchange(from.size, index) - index;
    }
  };

  using Leaf = Node<Item>;
  using Inner = Node<Child>;

 public:
  // Valid until the tree changes. Stepping off either end gives end().
  class Iterator {
   public:
    Iterator() = default;

    Item& operator*() const { return leaf_->slots[index_]; }
    Item* operator->() const { return &**this; }
    bool operator==(const Iterator&) const = default;
    explicit operator bool() const { return leaf_ != nullptr; }

    Iterator& operator++() {
      if (++index_ == leaf_->size) *this = {leaf_->next, 0};
      return *this;
    }
    Iterator& operator--() {
      if (index_-- == 0) *this = {leaf_->previous, leaf_->previous != nullptr ? leaf_->previous->size - 1 : 0};
      return *this;
    }

   private:
    friend class CountedTree;
    Iterator(Leaf* leaf, size_t index) : leaf_(leaf), index_(index) {}

    Leaf* leaf_ = nullptr;
    size_t index_ = 0;
  };

  struct Position {
    size_t rank;
    Iterator item;
  };

  CountedTree() = default;
  CountedTree(const CountedTree&) = delete;
  CountedTree& operator=(const CountedTree&) = delete;
  ~CountedTree() {
    if (!empty()) destroy(root_, height_);
  }

  size_t size() const { return root_.count; }
  bool empty() const { return root_.count == 0; }
  size_t bytes() const { return bytes_; }
  size_t node_count() const { return node_count_; }

  Iterator begin() const { return at(0); }
  Iterator end() const { return {}; }
  // end() past the last.
  Iterator at(size_t rank) const {
    if (rank >= size()) return {};
    const Child* child = &root_;
    for (unsigned level = height_; level > 0; --level) child = child_holding(*child, rank);
    return {&node_of<Item>(*child), rank};
  }

  // The first item whose key is not `before`, where all that are come first.
  template <typename Before>
  Position partition_point(const Before& before) const {
    if (empty()) return {};
    const auto [leaf, skipped] = last_leaf_where(before);
    const size_t index = count_before(*leaf, before);
    return {skipped + index, index < leaf->size ? Iterator(leaf, index) : Iterator(leaf->next, 0)};
  }

  // The rank of an item that is present, found without reading its neighbours' keys.
  size_t rank_of(const Item& item) const {
    const auto [leaf, skipped] = last_leaf_where([key = item.key()](const Key& first) { return !(key < first); });
    return skipped + static_cast<size_t>(std::find(leaf->slots, leaf->end(), item) - leaf->slots);
  }

  void push_back(const Item& item) { insert(size(), item); }
  void insert(size_t rank, const Item& item) {
    if (empty()) root_.node = &make_node<Item>();
    const auto sibling = insert_under(root_, height_, rank, item);
    if (!sibling) return;
    Inner& top = make_node<Child>();
    top.insert(0, root_);
    top.insert(1, *sibling);
    root_ = describe(top);
    ++height_;
  }

  // One descent for each leaf that the range touches.
  void erase(size_t rank, size_t count = 1) {
    while (count > 0) {
      count -= erase_under(root_, height_, rank, count);
      for (; height_ > 0 && node_of<Child>(root_).size == 1; --height_) {
        Inner& top = node_of<Child>(root_);
        root_ = top.slots[0];
        release(top);
      }
    }
  }

 private:
  template <typename Slot>
  static Node<Slot>& node_of(const Child& child) {
    return *static_cast<Node<Slot>*>(child.node);
  }

  static Child describe(Leaf& leaf) { return {leaf.slots[0].key(), leaf.size, &leaf}; }
  static Child describe(Inner& inner) {
    size_t count = 0;
    for (size_t i = 0; i < inner.size; ++i) count += inner.slots[i].count;
    return {inner.slots[0].first, count, &inner};
  }

  // Counts from the nearer end, and makes `rank` relative to the child that it finds.
  static Child* child_holding(const Child& parent, size_t& rank) {
    Inner& inner = node_of<Child>(parent);
    Child* child = inner.slots;
    if (rank <= parent.count / 2) {
      for (; rank >= child->count; ++child) rank -= child->count;
      return child;
    }
    size_t skipped = parent.count;
    for (child = inner.end(); skipped > rank;) skipped -= (--child)->count;
    rank -= skipped;
    return child;
  }

  // A key may lie behind a pointer. A binary search would wait for each in turn, so this reads the last of every run
  // at once, and then the rest of one run.
  template <typename Before>
  static size_t count_before(const Leaf& leaf, const Before& before) {
    constexpr size_t kRun = 8;
    size_t first = 0;
    for (size_t i = kRun - 1; i < leaf.size; i += kRun) first += before(leaf.slots[i].key()) ? kRun : 0;
    size_t count = first;
    for (size_t i = first; i < std::min(first + kRun - 1, leaf.size); ++i) count += before(leaf.slots[i].key()) ? 1 : 0;
    return count;
  }

  // The last leaf whose first key passes the test, or else the first leaf; and the number of items before it.
  template <typename Test>
  std::pair<Leaf*, size_t> last_leaf_where(const Test& test) const {
    const Child* child = &root_;
    size_t skipped = 0;
    for (unsigned level = height_; level > 0; --level) {
      Inner& inner = node_of<Child>(*child);
      for (child = inner.slots; child + 1 != inner.end() && test(child[1].first); ++child) skipped += child->count;
    }
    return {&node_of<Item>(*child), skipped};
  }

  template <typename Slot>
  Node<Slot>& make_node() {
    auto* const node = new Node<Slot>;
    node->size = 0;
    node->previous = node->next = nullptr;
    bytes_ += allocation_size(sizeof(*node));
    ++node_count_;
    return *node;
  }

  template <typename Slot>
  void release(Node<Slot>& node) {
    if (node.previous != nullptr) node.previous->next = node.next;
    if (node.next != nullptr) node.next->previous = node.previous;
    bytes_ -= allocation_size(sizeof(node));
    --node_count_;
    delete &node;
  }

  static void destroy(const Child& child, unsigned height) {
    if (height == 0) return delete &node_of<Item>(child);
    Inner& inner = node_of<Child>(child);
    for (size_t i = 0; i < inner.size; ++i) destroy(inner.slots[i], height - 1);
    delete &inner;
  }

  // These two return the new right neighbour, if the node had to split.
  std::optional<Child> insert_under(Child& child, unsigned height, size_t rank, const Item& item) {
    if (rank == 0) child.first = item.key();
    if (height == 0) {
      ++child.count;
      return put(child, rank, item);
    }
    // It joins the child that holds the item before it.
    size_t before = rank > 0 ? rank - 1 : 0;
    Child* const below = child_holding(child, before);
    ++child.count;
    const auto sibling = insert_under(*below, height - 1, rank > 0 ? before + 1 : 0, item);
    return sibling ? put(child, static_cast<size_t>(below + 1 - node_of<Child>(child).slots), *sibling) : std::nullopt;
  }

  template <typename Slot>
  std::optional<Child> put(Child& child, size_t index, const Slot& slot) {
    constexpr size_t kFull = Node<Slot>::kCapacity;
    Node<Slot>& left = node_of<Slot>(child);
    if (left.size < kFull) {
      left.insert(index, slot);
      return std::nullopt;
    }
    const bool at_an_end = (index == kFull && left.next == nullptr) || (index == 0 && left.previous == nullptr);
    Node<Slot>& right = make_node<Slot>();
    right.take_tail(left, at_an_end ? index : kFull / 2);
    right.previous = &left;
    right.next = std::exchange(left.next, &right);
    if (right.next != nullptr) right.next->previous = &right;
    index <= left.size&& left.size < kFull ? left.insert(index, slot) : right.insert(index - left.size, slot);
    const Child sibling = describe(right);
    child.count -= sibling.count;
    return sibling;
  }

  // Erases as much of the range as lies in one leaf, and says how much. It frees the nodes that it empties.
  size_t erase_under(Child& child, unsigned height, size_t rank, size_t count) {
    if (height == 0) {
      Leaf& leaf = node_of<Item>(child);
      count = std::min(count, leaf.size - rank);
      leaf.erase(rank, count);
      child.count -= count;
      if (leaf.size == 0) {
        release(leaf);
      } else if (rank == 0) {
        child.first = leaf.slots[0].key();
      }
      return count;
    }
    Inner& inner = node_of<Child>(child);
    Child* const below = child_holding(child, rank);
    count = erase_under(*below, height - 1, rank, count);
    child.count -= count;
    const auto index = static_cast<size_t>(below - inner.slots);
    if (below->count == 0) {
      inner.erase(index, 1);
    } else {
      height == 1 ? join_if_sparse<Item>(inner, index) : join_if_sparse<Child>(inner, index);
    }
    if (inner.size == 0) {
      release(inner);
    } else {
      child.first = inner.slots[0].first;
    }
    return count;
  }

  template <typename Slot>
  void join_if_sparse(Inner& parent, size_t index) {
    constexpr size_t kFull = Node<Slot>::kCapacity;
    const auto size_at = [&](size_t at) {
      return std::is_same_v<Slot, Item> ? parent.slots[at].count : node_of<Slot>(parent.slots[at]).size;
    };
    const auto fits = [&](size_t left) {
      return left + 1 < parent.size && size_at(left) + size_at(left + 1) <= kFull * 3 / 4;
    };
    if (size_at(index) > kFull / 2) return;
    if (index > 0 && fits(index - 1)) {
      --index;
    } else if (!fits(index)) {
      return;
    }
    Node<Slot>& right = node_of<Slot>(parent.slots[index + 1]);
    node_of<Slot>(parent.slots[index]).take_tail(right, 0);
    parent.slots[index].count += parent.slots[index + 1].count;
    parent.erase(index + 1, 1);
    release(right);
  }

  Child root_{};
  size_t bytes_ = 0;
  unsigned node_count_ = 0;
  unsigned height_ = 0;
};

}  // namespace perigee
