#include "engine/context.h"

#include "engine/blocking.h"
#include "engine/engine.h"
#include "engine/session.h"
#include "resp/encode.h"

namespace perigee {

void Context::error(std::string_view text) {
  failed = true;
  engine.stats.count_error(text);
  reply.error(text);
}

void Context::reply_in_place(std::string_view value) {
  Buffer& output = session.reply.buffer();
  // What has been sent cannot be taken back.
  const bool is_final = origin == Origin::kClient && session.reply_mode == Session::ReplyMode::kOn &&
                        output.size() + value.size() + resp::kBulkOverhead <= session.reply.limit();
  if (!is_final) return reply.bulk(value);
  constexpr std::string_view kLineEnd = "\r\n";
  output.commit(resp::put_header(output.prepare(resp::kLongestHeader), '$', std::ssize(value)));
  const size_t sent = session.link.send_ahead(value, kLineEnd);
  const size_t sent_of_value = std::min(sent, value.size());
  output.append(value.substr(sent_of_value));
  output.append(kLineEnd.substr(sent - sent_of_value));
}

void Context::fail_arity() const { fail(errors::wrong_arity(command.name)); }

bool Context::block(const Wait& wait) {
  if (origin != Origin::kClient || session.is_authoritative()) return false;
  engine.blocking().park(*this, wait);
  blocked = true;
  return true;
}

int64_t Context::longest_string() const { return session.is_authoritative() ? INT64_MAX : engine.limits.longest_bulk; }

}  // namespace perigee
