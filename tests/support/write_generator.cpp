#include "support/write_generator.h"

#include <stdexcept>

#include "base/text.h"
#include "support/data_files.h"

namespace perigee::test {

WriteGenerator::WriteGenerator(uint64_t seed, const Clock& clock) : random_(seed), clock_(clock) {
  for (const std::string& path : data_files("writes")) {
    const std::string file = path.substr(path.rfind('/') + 1);
    const std::string text = read_whole_file(path);
    for (const auto line : split(text, '\n')) {
      if (!line.empty() && line[0] != '#')
        templates_.push_back({file.substr(0, file.find('.')), split_words(line).value()});
    }
  }
}

std::vector<std::string> WriteGenerator::next() {
  const Template* chosen = nullptr;
  // Left at their fair share, these would keep every collection small.
  const auto is_wipe = [&] { return chosen->words[0].starts_with("FLUSH") || chosen->words[0] == "SWAPDB"; };
  do {
    chosen = &templates_[random_.below(templates_.size())];
  } while (is_wipe() && random_.below(6) != 0);
  std::vector<std::string> command;
  expand(chosen->family, chosen->words, command);
  return command;
}

void WriteGenerator::expand(const std::string& family, std::span<const std::string> words,
                            std::vector<std::string>& command) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] != "$repeat") {
      command.push_back(words[i].starts_with('$') && words[i] != "$" ? fill(family, words[i]) : words[i]);
      continue;
    }
    for (uint64_t left = 1 + random_.below(std::stoul(words[i + 1])); left > 0; --left)
      expand(family, words.subspan(i + 2), command);
    return;
  }
}

std::string WriteGenerator::member() { return concat(random_.below(2) == 0 ? "" : "m", random_.below(6)); }

std::string WriteGenerator::fill(const std::string& family, const std::string& word) {
  const auto between = [this](int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_.below(most - least + 1));
  };
  if (word == "$key") return concat(family, ":", between(0, 2));
  if (word.starts_with("$key:")) return fill(word.substr(5), "$key");
  if (word == "$any") return fill(templates_[random_.below(templates_.size())].family, "$key");
  if (word == "$member") return member();
  if (word == "$uniq") return concat("u", between(0, 1'000'000));
  if (word == "$value") return random_.below(8) != 0 ? member() : member() + std::string(random_.below(1500), 'x');
  if (word == "$int") return concat(between(-5, 5));
  if (word == "$count") return concat(between(0, 5));
  if (word == "$n") return concat(between(0, 999));
  if (word == "$float") return concat(between(-9, 9), ".", between(0, 99));
  if (word == "$ms") return concat(between(1, 300));
  if (word == "$at") return concat(clock_.now_ms() + between(-50, 300));
  if (word == "$db") return concat(between(0, kDatabases - 1));
  const auto choices = split(std::string_view(word).substr(1), '|');
  if (choices.size() < 2) throw std::logic_error("no such placeholder: " + word);
  return std::string(choices[random_.below(choices.size())]);
}

}  // namespace perigee::test
