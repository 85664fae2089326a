#include "persist/log/command_reader.h"

#include <algorithm>

namespace perigee {
namespace {

constexpr size_t kLogPiece = 128 * 1024;
constexpr RequestParser::Limits kLogLimits{.longest_bulk = INT32_MAX};

// A loss of power can leave a file longer than what was written to it, with zeros for the rest.
uint64_t end_before_zeros(ByteSource& file, uint64_t start) {
  uint64_t end = file.size();
  Buffer piece;
  while (end > start) {
    piece.clear();
    end -= read_into(piece, file, end - std::min<uint64_t>(end - start, kLogPiece), kLogPiece, end);
    if (const size_t last = piece.view().find_last_not_of('\0'); last != std::string_view::npos) return end + last + 1;
  }
  return end;
}

// The parser for clients skips line ends unread, as Redis's does. In a file, a wrong one betrays a wrong length.
bool has_sound_line_ends(std::string_view command, Argv words) {
  if (words.empty() || command[command.find('\r') + 1] != '\n') return false;
  return std::all_of(words.begin(), words.end(), [](std::string_view word) {
    return word.data()[-1] == '\n' && std::string_view(word.data() + word.size(), 2) == "\r\n";
  });
}

}  // namespace

CommandReader::CommandReader(const CommandTable& table, ByteSource& file, uint64_t start)
    : table_(table), file_(file), offset_(start), end_(end_before_zeros(file, start)) {}

std::span<const CommandReader::Logged> CommandReader::next() {
  commands_.clear();
  while (commands_.empty() && offset_ + buffer_.size() < end_) {
    buffer_.consume(taken_);
    offset_ += std::exchange(taken_, 0);
    // An unfinished unit is scanned again from its start, so the buffer doubles to keep that linear.
    read_into(buffer_, file_, offset_ + buffer_.size(), std::max(kLogPiece, buffer_.size()), end_);
    scan();
  }
  return commands_;
}

void CommandReader::scan() {
  const std::string_view input = buffer_.view();
  words_.clear();
  word_counts_.clear();
  parser_.restart();
  in_unit_ = false;
  size_t whole_commands = 0;
  size_t at = 0;
  while (at < input.size()) {
    // An annotation is a line of its own, such as Redis's timestamps.
    const size_t size =
        input[at] == '#' ? input.substr(at).find('\n') + 1 : read_command(input.substr(at), offset_ + at);
    if (size == 0) break;
    at += size;
    if (in_unit_) continue;
    taken_ = at;
    whole_commands = commands_.size();
  }
  if (offset_ + input.size() == end_) check_cut(input.substr(at), offset_ + at);

  // Only now has words_ stopped moving.
  commands_.resize(whole_commands);
  Args words(words_);
  for (size_t i = 0; i < whole_commands; ++i) commands_[i].request.argv = words.take(word_counts_[i]);
}

// Its size, or zero if it is not all there.
size_t CommandReader::read_command(std::string_view input, uint64_t offset) {
  if (input[0] != '*') throw LogDamage(offset, "a command should begin here");
  const size_t first_word = words_.size();
  const auto [status, size] = parser_.parse(input, kLogLimits, words_);
  if (status == RequestParser::Status::kIncomplete) return 0;
  const Argv argv = Argv(words_).subspan(first_word);
  if (status == RequestParser::Status::kMalformed || !has_sound_line_ends(input, argv)) {
    throw LogDamage(offset, "a command is malformed");
  }
  CommandEntry* const command = table_.resolve(argv);
  if (!CommandTable::is_known(command, argv) || command->is(kAdmin)) {
    throw LogDamage(offset, concat("Perigee cannot replay the command ", quote(argv[0].substr(0, 64))));
  }
  if (command->name == "multi" || command->name == "exec") {
    if (in_unit_ == (command->name == "multi")) throw LogDamage(offset, "MULTI and EXEC do not pair up");
    in_unit_ = !in_unit_;
    words_.resize(first_word);
  } else {
    commands_.push_back({{command}, offset});
    word_counts_.push_back(argv.size());
  }
  return size;
}

// A damaged length can make a command seem to run past the end of the file, like one that was cut. But then whole
// commands lie inside it, and lead exactly to the end. Unless the value holds commands from its first byte, that is no
// coincidence.
void CommandReader::check_cut(std::string_view rest, uint64_t offset) const {
  constexpr std::string_view kBetween = "\r\n*";
  for (size_t at = rest.find(kBetween); at != std::string_view::npos; at = rest.find(kBetween, at)) {
    const std::string_view line_before = rest.substr(0, at).substr(rest.rfind('\n', at) + 1);
    if (line_before.starts_with('$') && parse_integer(line_before.substr(1))) return;
    const size_t span = span_of_commands(rest.substr(at + 2));
    if (at + 2 + span == rest.size()) throw LogDamage(offset, "a command's length takes in the commands after it");
    at += std::max<size_t>(span, 1);
  }
}

size_t CommandReader::span_of_commands(std::string_view input) const {
  RequestParser parser;
  std::vector<std::string_view> words;
  size_t at = 0;
  for (; at < input.size() && input[at] == '*'; words.clear()) {
    const auto [status, size] = parser.parse(input.substr(at), kLogLimits, words);
    if (status != RequestParser::Status::kComplete || words.empty() || table_.find(words[0]) == nullptr) break;
    at += size;
  }
  return at;
}

}  // namespace perigee
