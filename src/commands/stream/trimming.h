#pragma once

#include <cstdint>
#include <optional>

#include "engine/context.h"
#include "store/stream_writer.h"

// Removing a stream's entries.
namespace perigee {

// What becomes of the groups' pending references to an entry that is removed.
enum class References : uint8_t {
  kKeep,
  kDelete,
  kSpare,  // the entry stays until every group has read and acknowledged it
};

// Consumes KEEPREF, DELREF or ACKED.
std::optional<References> accept_references(Args& args);

// The values are the replies of XDELEX.
enum class Removal : int8_t { kMissing = -1, kRemoved = 1, kSpared = 2 };

// As XDEL does it, which the stream's history records. The key must exist.
Removal delete_entry(Writer<Stream>& stream, StreamId id, References references);

// The trimming options of XADD and XTRIM.
class Trim {
 public:
  // Consumes one option.
  bool accept(Args& args);
  // Once they have all been read.
  void check(const Context& ctx) const;

  bool is_requested() const { return max_length_ || min_id_; }
  // Notifies, and returns how many entries went.
  size_t apply(const Context& ctx, Writer<Stream>& stream) const;
  // DELREF or ACKED, if one was given.
  std::optional<std::string_view> references_keyword() const;

 private:
  bool is_excess(StreamId id, size_t length) const { return max_length_ ? length > *max_length_ : id < min_id_; }
  size_t count_excess(const Stream& stream, const StreamBlock& first) const;
  void remove_from_front(Writer<Stream>& stream, size_t limit) const;
  void remove_unreferenced(Writer<Stream>& stream, size_t limit) const;

  std::optional<size_t> max_length_;
  std::optional<StreamId> min_id_;
  std::optional<size_t> limit_;
  std::optional<References> references_;
  bool approximate_ = false;
};

// The setting stream-node-max-entries.
size_t entries_per_block(const Context& ctx);

}  // namespace perigee
