#include "types/sorted_set.h"

#include <bit>

#include "types/counted_tree.h"

namespace perigee {
namespace {

struct PackedScored {
  std::string_view member;
  double score;
};

std::string_view member_of_packed(std::string_view element) {
  element.remove_prefix(1 + static_cast<size_t>(element[0]));
  return element;
}

PackedScored unpack_scored(std::string_view element) {
  const std::string_view member = member_of_packed(element);
  // The word that ends with the score begins, at worst, in the sequence's header.
  const unsigned dropped_bits = 64 - 8 * static_cast<unsigned>(element[0]);
  return {member, std::bit_cast<double>(load<uint64_t>(member.data() - 8) >> dropped_bits << dropped_bits)};
}

void insert_scored(Packed& packed, Packed::Offset offset, std::string_view member, double score) {
  // A small sorted set in Redis drops the sign of a zero.
  const auto bits = std::bit_cast<uint64_t>(score == 0 ? 0 : score);
  const int dropped = std::min(std::countr_zero(bits) / 8, 7);
  char element[1 + sizeof(score) + SortedSet::kLongestPacked];
  element[0] = static_cast<char>(8 - dropped);
  store(element + 1, bits >> (dropped * 8));
  packed.insert(offset, {{element, copy_bytes(element + 9 - dropped, member)}});
}

// Searches from the end, where times and counters put their new members.
Packed::Offset offset_for_scored(const Packed& packed, std::string_view member, double score) {
  Packed::Offset offset = packed.end();
  while (offset != 0) {
    const Packed::Offset previous = packed.previous(offset);
    const PackedScored other = unpack_scored(packed.at(previous));
    if (other.score < score || (other.score == score && other.member < member)) break;
    offset = previous;
  }
  return offset;
}

template <typename Before>
size_t count_packed_while(const Packed& packed, const Before& before) {
  if (packed.empty() || before(unpack_scored(packed.at(packed.previous(packed.end()))))) return packed.size();
  size_t count = 0;
  for (Packed::Offset at = 0; before(unpack_scored(packed.at(at))); at = packed.next(at)) ++count;
  return count;
}

}  // namespace

struct SortedSet::Large {
  // Inner nodes carry the score, so that a descent reads no member unless scores tie.
  struct Key {
    double score;
    const Member* node;

    bool operator<(const Key& other) const {
      if (score == other.score) [[unlikely]]
        return node->key() < other.node->key();
      return score < other.score;
    }
  };

  struct Item {
    Member* node;

    Key key() const { return {node->score, node}; }
    bool operator==(const Item&) const = default;
  };

  explicit Large(uint64_t seed) : members(seed) {}

  Item adopt(uint64_t hash, Owned<Member> node) {
    member_bytes += node->bytes();
    const std::string_view name = node->key();
    return {members.insert({name, hash}, std::move(node))};
  }
  Item adopt(Owned<Member> node) {
    const uint64_t hash = members.hashed(node->key()).hash;
    return adopt(hash, std::move(node));
  }
  Owned<Member> disown(uint64_t hash, Member* node) {
    member_bytes -= node->bytes();
    return members.extract({node->key(), hash}, node);
  }

  void place(Item item) {
    const Key key = item.key();
    if (order.empty() || order.at(order.size() - 1)->key() < key) return order.push_back(item);
    order.insert(order.partition_point([&](const Key& other) { return other < key; }).rank, item);
  }

  // Reads ahead, because the members lie scattered.
  template <typename Visit>
  void walk(size_t first, size_t count, bool reversed, const Visit& visit) const {
    constexpr size_t kBatch = 16;
    auto item = order.at(reversed ? first + count - 1 : first);
    while (count > 0) {
      Member* batch[kBatch];
      const size_t size = std::min(count, kBatch);
      for (size_t i = 0; i < size; ++i, reversed ? --item : ++item) prefetch_line(batch[i] = item->node);
      for (size_t i = 0; i < size; ++i) visit(batch[i]);
      count -= size;
    }
  }

  template <typename Take>
  void remove_range(size_t first, size_t count, const Take& take) {
    walk(first, count, false, [&](Member* node) { take(disown(members.hashed(node->key()).hash, node)); });
    order.erase(first, count);
  }

  HashTable<Member> members;
  CountedTree<Item> order;
  size_t member_bytes = 0;
};

SortedSet::SortedSet() = default;
SortedSet::SortedSet(SortedSet&&) noexcept = default;
SortedSet& SortedSet::operator=(SortedSet&&) noexcept = default;
SortedSet::~SortedSet() = default;

SortedSet SortedSet::make_large(size_t room, Random& random) {
  SortedSet set;
  set.form_ = PackedOr(std::make_unique<Large>(random.next()));
  set.form_.large().members.reserve(room);
  return set;
}

SortedSet SortedSet::widened(Random& random) const {
  SortedSet copy = make_large(size() + 1, random);
  for_each([&](std::string_view member, double score) { copy.push_back(member, score, random); });
  return copy;
}

SortedSet SortedSet::clone(Random& random) const {
  if (!is_packed()) return widened(random);
  SortedSet copy;
  copy.form_.packed() = form_.packed().clone();
  return copy;
}

size_t SortedSet::size() const { return is_packed() ? form_.packed().size() : form_.large().order.size(); }

const HashIndex* SortedSet::index() const { return is_packed() ? nullptr : &form_.large().members.index(); }

bool SortedSet::shed() { return !is_packed() && form_.large().members.shed(); }

size_t SortedSet::bytes() const {
  if (is_packed()) return form_.packed().bytes();
  const Large& large = form_.large();
  return allocation_size(sizeof(Large)) + large.members.bytes() + large.order.bytes() + large.member_bytes;
}

size_t SortedSet::count_below_score(double score, bool or_equal) const {
  const auto before = [=](const auto& other) { return or_equal ? other.score <= score : other.score < score; };
  return is_packed() ? count_packed_while(form_.packed(), before) : form_.large().order.partition_point(before).rank;
}

size_t SortedSet::count_below_member(std::string_view member, bool or_equal) const {
  const auto before = [=](std::string_view other) { return or_equal ? other <= member : other < member; };
  if (is_packed())
    return count_packed_while(form_.packed(), [&](const PackedScored& other) { return before(other.member); });
  return form_.large().order.partition_point([&](const Large::Key& other) { return before(other.node->key()); }).rank;
}

void SortedSet::for_range(size_t first, size_t count, bool reversed, Visitor visit) const {
  if (count == 0) return;
  if (!is_packed()) {
    return form_.large().walk(first, count, reversed, [&](const Member* node) { visit(node->key(), node->score); });
  }
  const Packed& packed = form_.packed();
  for (Packed::Offset at = packed.seek(reversed ? first + count : first); count > 0; --count) {
    if (reversed) at = packed.previous(at);
    const auto [member, score] = unpack_scored(packed.at(at));
    visit(member, score);
    if (!reversed) at = packed.next(at);
  }
}

void SortedSet::for_scores(double low, double high, FunctionRef<bool(std::string_view, double)> visit) const {
  if (is_packed()) {
    const Packed& packed = form_.packed();
    for (Packed::Offset at = 0, end = packed.end(); at != end; at = packed.next(at)) {
      const auto [member, score] = unpack_scored(packed.at(at));
      if (score >= low && (score >= high || !visit(member, score))) return;
    }
    return;
  }
  auto item = form_.large().order.partition_point([low](const Large::Key& other) { return other.score < low; }).item;
  auto ahead = item;
  const auto read_ahead = [&] {
    if (!ahead) return;
    prefetch_line(ahead->node);
    ++ahead;
  };
  constexpr int kLookahead = 8;
  for (int i = 0; i < kLookahead; ++i) read_ahead();
  for (; item && item->node->score < high && visit(item->node->key(), item->node->score); ++item) read_ahead();
}

uint64_t SortedSet::scan(uint64_t cursor, size_t count, Visitor visit) const {
  if (!is_packed()) {
    return form_.large().members.scan(cursor, count, [&](const Member* node) { visit(node->key(), node->score); });
  }
  for_each(visit);
  return 0;
}

bool SortedSet::set(std::string_view member, double score, Random& random) {
  Place place = find(member);
  if (!place.score && !fits(member)) {
    *this = widened(random);
    place = find(member);
  }
  put(place, member, score);
  return !place.score;
}

void SortedSet::push_back(std::string_view member, double score, Random& random) {
  if (!fits(member)) *this = widened(random);
  if (is_packed()) return insert_scored(form_.packed(), form_.packed().end(), member, score);
  form_.large().order.push_back(form_.large().adopt(Member::make(member, {score})));
}

void SortedSet::reserve(size_t count, Random& random) {
  if (size() == 0 && count > kMostPacked) *this = make_large(count, random);
}

SortedSet::Place SortedSet::find(std::string_view member) const {
  if (is_packed()) {
    const Packed& packed = form_.packed();
    for (Packed::Offset at = 0, end = packed.end(); at != end; at = packed.next(at)) {
      if (equal_bytes(member_of_packed(packed.at(at)), member)) return {unpack_scored(packed.at(at)).score, at};
    }
    return {};
  }
  const auto key = form_.large().members.hashed(member);
  Member* const node = form_.large().members.find(key);
  return {node != nullptr ? std::optional(node->score) : std::nullopt, key.hash, node};
}

size_t SortedSet::rank(const Place& found) const {
  if (!is_packed()) return form_.large().order.rank_of({found.node});
  size_t rank = 0;
  for (Packed::Offset at = 0; at != found.at; at = form_.packed().next(at)) ++rank;
  return rank;
}

bool SortedSet::fits(std::string_view member) const {
  return !is_packed() || (size() < kMostPacked && member.size() <= kLongestPacked);
}

void SortedSet::put(const Place& place, std::string_view member, double score) {
  if (is_packed()) {
    if (place.score) erase(place);
    return insert_scored(form_.packed(), offset_for_scored(form_.packed(), member, score), member, score);
  }
  Large& large = form_.large();
  if (!place.score) return large.place(large.adopt(place.at, Member::make(member, {score})));
  large.order.erase(rank(place));
  place.node->score = score;
  large.place({place.node});
}

void SortedSet::erase(const Place& found) {
  if (is_packed()) return form_.packed().erase(static_cast<Packed::Offset>(found.at));
  form_.large().order.erase(rank(found));
  form_.large().disown(found.at, found.node);
}

void SortedSet::erase_range(size_t first, size_t count) {
  if (is_packed()) return form_.packed().erase(form_.packed().seek(first), count);
  // The tree reads the key of a leaf's new first item, which is never one from the range.
  form_.large().remove_range(first, count, [](Owned<Member> /*freed*/) {});
}

SortedSet::Cutting SortedSet::cut_range(size_t first, size_t count) {
  Cutting cutting;
  cutting.reserve(count);
  form_.large().remove_range(first, count, [&](Owned<Member> node) { cutting.push_back(std::move(node)); });
  return cutting;
}

void SortedSet::restore_range(size_t first, Cutting cutting) {
  for (Owned<Member>& node : cutting) form_.large().order.insert(first++, form_.large().adopt(std::move(node)));
}

}  // namespace perigee
