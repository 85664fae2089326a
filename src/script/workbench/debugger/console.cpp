#include "script/workbench/debugger/console.h"

#include "base/text.h"
#include "script/workbench/source_lines.h"

namespace perigee::script {
namespace {

constexpr size_t kLongestDebuggerAnswer = size_t{16} << 20;
constexpr size_t kLongestDebuggerRequest = size_t{1} << 20;

}  // namespace

void Console::say(std::string_view line) {
  if (lines_.buffer().size() > kLongestDebuggerAnswer) return void(++dropped_lines_);
  lines_.status(printable(line));
  ++line_count_;
}

void Console::close_answer() {
  if (dropped_lines_ != 0) {
    lines_.status(concat("<hint> ", std::exchange(dropped_lines_, 0), " more lines were left out."));
    ++line_count_;
  }
  lines_.close(0, Aggregate::kArray, std::exchange(line_count_, 0));
  output_ += lines_.buffer().view();
  lines_.rewind(0);
}

bool Console::exchange(int wait_ms) {
  return link_.exchange(output_, input_, wait_ms) && input_.size() <= kLongestDebuggerRequest;
}

bool Console::is_connected() { return exchange(0); }

std::optional<std::vector<std::string>> Console::ask(FunctionRef<bool()> may_wait) {
  constexpr int kWaitMs = 10;
  close_answer();
  do {
    if (!output_.empty()) continue;
    std::vector<std::string_view> words;
    const auto [status, size] = parser_.parse(input_, {}, words);
    if (status == RequestParser::Status::kMalformed) break;
    if (status == RequestParser::Status::kIncomplete) continue;
    std::vector<std::string> request(words.begin(), words.end());
    parser_.release_words();
    input_.erase(0, size);
    return request;
  } while (may_wait() && exchange(kWaitMs));
  return std::nullopt;
}

// The client looks for the marker in any line, so nothing may crowd it out.
std::string Console::farewell() {
  lines_.status("<endsession>");
  ++line_count_;
  close_answer();
  return std::move(output_);
}

}  // namespace perigee::script
