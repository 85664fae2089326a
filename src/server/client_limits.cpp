#include "server/client_limits.h"

#include "base/text.h"

namespace perigee {
namespace {

ClientLimits::OutputClass parse_output_class(std::string_view name) {
  if (equals_ignoring_case(name, "normal")) return ClientLimits::kNormal;
  if (equals_ignoring_case(name, "replica") || equals_ignoring_case(name, "slave")) return ClientLimits::kReplica;
  if (equals_ignoring_case(name, "pubsub")) return ClientLimits::kSubscriber;
  throw SettingError("Invalid client class specified in buffer limit configuration.");
}

Binding bind_output_limits(std::array<ClientLimits::Output, 3>& limits) {
  const auto get = [&limits] {
    constexpr std::string_view kNames[] = {"normal ", " slave ", " pubsub "};
    std::string text;
    for (size_t i = 0; i < limits.size(); ++i)
      text += concat(kNames[i], limits[i].hard, " ", limits[i].soft, " ", limits[i].soft_seconds);
    return text;
  };
  const auto set = [&limits](std::string_view text) {
    const auto words = split(text, ' ');
    if (words.size() % 4 != 0) throw SettingError("Wrong number of arguments in buffer limit configuration.");
    auto changed = limits;
    for (size_t i = 0; i < words.size(); i += 4) {
      ClientLimits::Output& limit = changed[parse_output_class(words[i])];
      limit = {parse_byte_size(words[i + 1]).value_or(-1), parse_byte_size(words[i + 2]).value_or(-1),
               parse_integer(words[i + 3]).value_or(-1)};
      if (limit.hard < 0 || limit.soft < 0 || limit.soft_seconds < 0) {
        throw SettingError("Error in hard, soft or soft_seconds setting in buffer limit configuration.");
      }
    }
    limits = changed;
  };
  return {get, set, "class hard soft seconds ..."};
}

Binding bind_total_client_memory(ClientLimits& limits) {
  const auto set = [&limits](std::string_view text) {
    const bool percent = text.ends_with('%');
    const auto value = percent ? parse_integer(text.substr(0, text.size() - 1)) : parse_byte_size(text);
    if (value.value_or(-1) < 0) throw SettingError("argument must be a memory or percent value");
    if (percent && *value > 100) throw SettingError("percentage argument must be less or equal to 100");
    limits.total = *value;
    limits.total_is_percent = percent;
  };
  return {[&limits] { return concat(limits.total, limits.total_is_percent ? "%" : ""); }, set, "bytes | percent"};
}

}  // namespace

ClientLimits::ClientLimits(Settings& settings) {
  settings.add({"maxclients", bind_integer(most_clients, 1, UINT32_MAX), "Connections beyond this many are refused."});
  settings.add({"timeout", bind_integer(idle_seconds, 0, INT32_MAX),
                "Idle seconds after which a client is closed. 0 for never."});
  settings.add({"tcp-keepalive", bind_integer(keepalive_seconds, 0, INT32_MAX),
                "Idle seconds before TCP probes a new client. 0 for never."});
  settings.add({"client-query-buffer-limit", bind_bytes(input_bytes, 1 << 20),
                "A client is closed when this much of its input, queued commands included, has yet to run."});
  settings.add({"client-output-buffer-limit", bind_output_limits(output),
                "A client is closed when its unsent output passes these. Monitors and invalidations count as pubsub.",
                Setting::kWords});
  settings.add({"maxmemory-clients", bind_total_client_memory(*this),
                "The largest clients are closed while all together hold more than this. 0 for no limit."});
  settings.add(
      {"protected-mode", bind_flag(protected_mode), "Without a password, serve only loopback and Unix sockets."});
}

}  // namespace perigee
