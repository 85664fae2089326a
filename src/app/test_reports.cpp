#include "app/test_reports.h"

#include <fmt/core.h>
#include <openssl/asn1.h>

#include <algorithm>

#include "base/text.h"

namespace perigee {
namespace {

using Outcome = script::TestResult::Outcome;

std::string as_xml(std::string_view bytes) {
  std::string xml;
  for (const char c : as_report_text(bytes)) {
    switch (c) {
      case '&': xml += "&amp;"; break;
      case '<': xml += "&lt;"; break;
      case '>': xml += "&gt;"; break;
      case '"': xml += "&quot;"; break;
      default: xml += c;
    }
  }
  return xml;
}

std::string time_attribute(int64_t us) { return fmt::format(R"(time="{:.6f}")", static_cast<double>(us) / 1e6); }

std::string tally_attributes(const TestTally& tally) {
  return fmt::format(R"(tests="{}" failures="{}" errors="0" skipped="{}" {})",
                     tally.passed + tally.failed + tally.skipped, tally.failed, tally.skipped,
                     time_attribute(tally.took_us));
}

std::string junit_case(const std::string& path, const script::TestResult& test) {
  std::string xml = fmt::format(R"(    <testcase name="{0}" classname="{1}" file="{1}" line="{2}" {3}>)",
                                as_xml(test.name), as_xml(path), test.line, time_attribute(test.took_us));
  if (test.outcome == Outcome::kSkipped) xml += "<skipped/>";
  if (test.outcome == Outcome::kFailed) {
    xml += fmt::format(R"(<failure message="{}">{}</failure>)", as_xml(split(test.failure, '\n').front()),
                       as_xml(test.failure));
  }
  if (!test.output.empty()) xml += concat("<system-out>", as_xml(test.output), "</system-out>");
  return xml + "</testcase>\n";
}

}  // namespace

void TestTally::add(const script::TestResult& result) {
  ++(result.outcome == Outcome::kPassed ? passed : result.outcome == Outcome::kFailed ? failed : skipped);
  took_us += result.took_us;
}

size_t lines_run(const script::LineHits& hits) {
  return static_cast<size_t>(
      std::count_if(hits.begin(), hits.end(), [](const auto& line) { return line.second != 0; }));
}

std::string as_report_text(std::string_view bytes) {
  constexpr size_t kLongestCharacter = 4;
  std::string text;
  while (!bytes.empty()) {
    unsigned long code = 0;
    const int size = UTF8_getc(reinterpret_cast<const unsigned char*>(bytes.data()),
                               static_cast<int>(std::min(bytes.size(), kLongestCharacter)), &code);
    const bool is_control = (code < ' ' && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0);
    // XML cannot hold these either.
    const bool is_shown = size > 0 && !is_control && code != 0xfffe && code != 0xffff && code <= 0x10ffff;
    const std::string_view character = bytes.substr(0, is_shown ? static_cast<size_t>(size) : 1);
    text += is_shown ? std::string(character) : "\\x" + to_hex(character);
    bytes.remove_prefix(character.size());
  }
  return text;
}

std::string junit_report(const std::vector<FileResults>& files, const TestTally& total) {
  std::string xml = concat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites ", tally_attributes(total), ">\n");
  for (const FileResults& file : files) {
    xml += concat("  <testsuite name=\"", as_xml(file.path), "\" ", tally_attributes(file.tally), ">\n");
    for (const script::TestResult& test : file.tests) xml += junit_case(file.path, test);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

std::string lcov_report(const Coverage& coverage) {
  std::string text;
  for (const auto& [path, hits] : coverage) {
    text += concat("TN:\nSF:", path, "\n");
    for (const auto& [line, count] : hits) text += concat("DA:", line, ",", count, "\n");
    text += concat("LF:", hits.size(), "\nLH:", lines_run(hits), "\nend_of_record\n");
  }
  return text;
}

}  // namespace perigee
