#include "engine/slow_log.h"

#include <algorithm>

#include "base/digest.h"
#include "engine/redaction.h"
#include "engine/session.h"

namespace perigee {
namespace {

std::vector<std::string> abridged_words(const Context& ctx, size_t most_words, size_t longest_word) {
  const auto all = without_secrets(ctx);
  const size_t shown = all.size() > most_words ? most_words - 1 : all.size();
  std::vector<std::string> words;
  for (const auto word : Argv(all).first(shown)) {
    words.emplace_back(word.substr(0, longest_word));
    if (word.size() > longest_word) words.back() += concat("... (", word.size() - longest_word, " more bytes)");
  }
  // Many scripts begin alike.
  if (words.size() > 1 && all[1].size() > longest_word &&
      (ctx.command.name == "eval" || ctx.command.name == "eval_ro")) {
    words[1] += concat(" script: ", sha1_hex(all[1]));
  }
  if (shown < all.size()) words.push_back(concat("... (", all.size() - shown, " more arguments)"));
  return words;
}

}  // namespace

void SlowLog::apply_settings() {
  int64_t shortest_us = slower_than_us >= 0 ? slower_than_us : INT64_MAX;
  if (spike_threshold_ms > 0)
    shortest_us = std::min(shortest_us, checked_multiply(spike_threshold_ms, 1000).value_or(INT64_MAX));
  threshold_ticks_ = stopwatch_.from_us(shortest_us);
  if (std::cmp_greater(items.size(), most_items)) items.resize(static_cast<size_t>(most_items));
}

void SlowLog::record(const Context& ctx, Stopwatch::Ticks took) {
  const auto duration_us = static_cast<int64_t>(stopwatch_.to_us(took));
  record_spike(ctx.command.is(kFast) ? "fast-command" : "command", duration_us);
  if (slower_than_us < 0 || duration_us < slower_than_us || ctx.command.is(kSkipSlowlog)) return;
  items.push_front({next_id_++, ctx.now_ms() / 1000, duration_us,
                    abridged_words(ctx, static_cast<size_t>(most_words), static_cast<size_t>(longest_word)),
                    ctx.session.link.info().address, ctx.session.name});
  if (std::cmp_greater(items.size(), most_items)) items.pop_back();
}

void SlowLog::record_spike(std::string_view event, int64_t duration_us) {
  constexpr size_t kMostSpikes = 160;
  const Spike spike{system_time_us() / 1'000'000, duration_us / 1000};
  if (spike_threshold_ms == 0 || spike.duration_ms < spike_threshold_ms) return;
  SpikeHistory& history = spikes[std::string(event)];
  history.worst_ms = std::max(history.worst_ms, spike.duration_ms);
  // One for each second: its worst.
  if (history.recent.empty() || history.recent.back().unix_seconds != spike.unix_seconds)
    history.recent.push_back(spike);
  history.recent.back().duration_ms = std::max(history.recent.back().duration_ms, spike.duration_ms);
  if (history.recent.size() > kMostSpikes) history.recent.pop_front();
}

}  // namespace perigee
