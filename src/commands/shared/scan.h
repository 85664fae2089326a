#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.h"
#include "engine/context.h"

namespace perigee {

// What SCAN, HSCAN, SSCAN and ZSCAN share: their options, and a reply whose cursor comes before its items.
//
//   Scan scan(args.next());
//   const Set* set = ctx.db.read<Set>(key);
//   if (set == nullptr) return scan.reply(ctx.reply, 0);
//   scan.parse_options(args, Scan::kMembers);
//   scan.reply(ctx.reply, set->scan(scan.cursor, scan.count, [&](auto member) { if (scan.matches(member))
//   scan.add(member); }));
class Scan {
 public:
  enum Subject : uint8_t { kKeys, kFields, kMembers, kScoredMembers };

  explicit Scan(std::string_view cursor_text);
  void parse_options(Args args, Subject subject);

  bool matches(std::string_view name) const;
  // Copies it.
  void add(std::string_view item);
  void reply(Reply& reply, uint64_t next_cursor) const;

  uint64_t cursor = 0;
  size_t count = 10;
  std::optional<std::string_view> type;  // of SCAN
  bool without_values = false;           // of HSCAN and ZSCAN

 private:
  std::optional<std::string_view> pattern_;
  Buffer items_;
  size_t item_count_ = 0;
};

}  // namespace perigee
