#include <gtest/gtest.h>

#include <cmath>

#include "base/decimal.h"
#include "base/digest.h"
#include "base/glob.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/text.h"

namespace perigee::test {
namespace {

TEST(Numbers, IntegersAreReadOnlyInTheirOwnSpelling) {
  for (const int64_t value : {int64_t{0}, int64_t{-1}, int64_t{10}, INT64_MAX, INT64_MIN}) {
    EXPECT_EQ(parse_integer(integer_text(value)), value);
  }
  for (const char* text : {"", "-", "+1", "01", "-0", " 1", "1 ", "1.0", "9223372036854775808", "-9223372036854775809",
                           "99999999999999999999"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
}

TEST(Numbers, DoublesAreWrittenAsRedisWritesThem) {
  const std::pair<double, std::string_view> cases[] = {{3, "3"},
                                                       {-0.1, "-0.1"},
                                                       {2.5e-7, "2.5e-7"},
                                                       {0.00001, "0.00001"},
                                                       {1e18, "1000000000000000000"},
                                                       {1e21, "1e+21"},
                                                       {1712345678.125, "1712345678.125"},
                                                       {1.7976931348623157e308, "1.7976931348623157e+308"},
                                                       {5e-324, "5e-324"},
                                                       {51.59226070959485, "51.592260709594854"},
                                                       {8.75e21, "8750000000000001000000"},
                                                       {-HUGE_VAL, "-inf"}};
  for (const auto& [value, text] : cases) {
    EXPECT_EQ(double_text(value).view(), text);
    EXPECT_EQ(parse_double(text), value);
  }
  for (const char* text : {"", " 1", "1 ", "nan", "1e999", "1e-999", "1,5"})
    EXPECT_EQ(parse_double(text), std::nullopt) << text;
}

TEST(Numbers, EverydayDecimalsAgreeWithTheCLibrary) {
  Random random(1);
  for (int i = 0; i < 20'000; ++i) {
    // Fives make ties, and nines make carries.
    const std::string_view alphabet = i % 3 == 0 ? "0123456789" : i % 3 == 1 ? "05" : "99999995";
    const auto digits = [&](size_t count) {
      std::string run;
      while (run.size() < count) run += alphabet[random.below(alphabet.size())];
      return run;
    };
    const std::string text =
        concat(i % 2 == 0 ? "" : "-", digits(1 + random.below(13)), ".", digits(1 + random.below(12)));
    const int places = static_cast<int>(random.below(kMostQuickPlaces + 1));
    const auto check = [&]<typename Float>(Float value, const char* format) {
      if (const auto scanned = scan_plain_decimal<Float>(text); scanned.length != 0) {
        ASSERT_EQ(scanned.length, text.size());
        ASSERT_EQ(scanned.value, value) << text;
      }
      if (!is_quick_to_write(value)) return;
      char expected[64];
      char actual[64];
      std::snprintf(expected, sizeof(expected), format, places, value);
      ASSERT_EQ(std::string(actual, write_fixed_point(actual, value, places)), expected) << text;
    };
    check(std::strtod(text.c_str(), nullptr), "%.*f");
    check(std::strtold(text.c_str(), nullptr), "%.*Lf");
  }
}

TEST(Numbers, SizesTakeUnits) {
  EXPECT_EQ(parse_byte_size("2k"), 2000);
  EXPECT_EQ(parse_byte_size("2MB"), 2 << 20);
  for (const char* text : {"", "mb", "-1", "1.5gb", "1 gb", "99999999999gb"})
    EXPECT_EQ(parse_byte_size(text), std::nullopt) << text;
}

TEST(Text, AnyQuotedBytesAreReadBack) {
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    std::string bytes(random.below(12), '\0');
    for (char& byte : bytes) byte = static_cast<char>(random.below(256));
    EXPECT_EQ(split_words(" " + quote(bytes) + "\r"), std::vector{bytes});
  }
  EXPECT_EQ(split_words(R"(a 'it\'s \n' "")"), (std::vector<std::string>{"a", "it's \\n", ""}));
  for (const char* line : {"\"open", "'open", "\"a\"b"}) EXPECT_EQ(split_words(line), std::nullopt) << line;
}

TEST(Glob, Matches) {
  const std::tuple<std::string_view, std::string_view, bool> cases[] = {
      {"*", "", true},      {"h?llo", "hello", true}, {"h?llo", "hllo", false}, {"*b*c", "abbcbc", true},
      {"[^e]", "e", false}, {"[c-a]", "b", true},     {"[\\]]", "]", true},     {"\\*", "a", false},
      {"a[", "a", false},   {"a\\", "a\\", true}};
  for (const auto& [pattern, text, matches] : cases) EXPECT_EQ(glob_matches(pattern, text), matches) << pattern;

  // A matcher that backtracks would never finish this.
  std::string stars;
  for (int i = 0; i < 100; ++i) stars += "a*";
  EXPECT_FALSE(glob_matches(stars + "b", std::string(300, 'a')));
}

TEST(Digest, MatchesThePublishedVectors) {
  EXPECT_EQ(sha1_hex("abc"), "a9993e364706816aba3e25717850c26c9cd0d89d");
  EXPECT_EQ(sha256_hex("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace perigee::test
