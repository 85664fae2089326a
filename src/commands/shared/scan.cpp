#include "commands/shared/scan.h"

#include "base/glob.h"

namespace perigee {

Scan::Scan(std::string_view cursor_text) {
  const auto parsed = parse_unsigned(cursor_text.starts_with('+') ? cursor_text.substr(1) : cursor_text);
  if (!parsed) fail("ERR invalid cursor");
  cursor = *parsed;
}

void Scan::parse_options(Args args, Subject subject) {
  while (!args.done()) {
    if (args.accept("COUNT")) {
      const int64_t wanted = args.next_integer();
      if (wanted < 1) fail(errors::kSyntax);
      count = static_cast<size_t>(wanted);
    } else if (args.accept("MATCH")) {
      pattern_ = args.next();
    } else if (subject == kKeys && args.accept("TYPE")) {
      type = args.next();
    } else if (args.accept("NOVALUES")) {
      if (subject != kFields) fail("ERR NOVALUES option can only be used in HSCAN");
      without_values = true;
    } else if (subject == kScoredMembers && args.accept("NOSCORES")) {
      without_values = true;
    } else {
      fail(errors::kSyntax);
    }
  }
}

bool Scan::matches(std::string_view name) const { return !pattern_ || glob_matches(*pattern_, name); }

void Scan::add(std::string_view item) {
  char* const out = items_.prepare(sizeof(size_t) + item.size());
  store(out, item.size());
  items_.commit(copy_bytes(out + sizeof(size_t), item));
  ++item_count_;
}

void Scan::reply(Reply& reply, uint64_t next_cursor) const {
  reply.array(2);
  reply.bulk(integer_text(next_cursor));
  reply.array(item_count_);
  for (std::string_view rest = items_.view(); !rest.empty();) {
    const std::string_view item = rest.substr(sizeof(size_t), load<size_t>(rest.data()));
    reply.bulk(item);
    rest.remove_prefix(sizeof(size_t) + item.size());
  }
}

}  // namespace perigee
