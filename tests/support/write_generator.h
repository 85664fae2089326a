#pragma once

// Draws write commands from the templates in tests/writes/<family>.txt, one to a line. The placeholders are:
//
//   $key  $key:family  $any   one of a few keys: of this family, of that one, or of any
//   $member  $uniq            a word or an integer from a small pool; a word from a large one
//   $value                    likewise, but sometimes long
//   $int  $count  $n  $float  -5 to 5; 0 to 5; 0 to 999; a fraction
//   $ms  $at                  a short time to live; a Unix time in milliseconds near now
//   $db                       a database
//   $a|b|c                    one of these words
//   $repeat N words...        the rest of the line, 1 to N times

#include <span>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/random.h"

namespace perigee::test {

class WriteGenerator {
 public:
  // It writes to the databases below this.
  static constexpr int kDatabases = 2;

  WriteGenerator(uint64_t seed, const Clock& clock);

  // Many fail or change nothing, as they would in real use.
  std::vector<std::string> next();

 private:
  struct Template {
    std::string family;
    std::vector<std::string> words;
  };

  void expand(const std::string& family, std::span<const std::string> words, std::vector<std::string>& command);
  std::string fill(const std::string& family, const std::string& word);
  std::string member();

  Random random_;
  const Clock& clock_;
  std::vector<Template> templates_;
};

}  // namespace perigee::test
