#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "script/workbench/testing/test_runner.h"

// The results of `perigee test`, and the files that it writes of them for other programs.
namespace perigee {

struct TestTally {
  size_t passed = 0;
  size_t failed = 0;
  size_t skipped = 0;
  int64_t took_us = 0;

  void add(const script::TestResult& result);
};

struct FileResults {
  std::string path;
  std::vector<script::TestResult> tests;
  TestTally tally;
};

using Coverage = std::map<std::string, script::LineHits>;

size_t lines_run(const script::LineHits& hits);

// Valid UTF-8 with no control character but line feed and tab: other bytes become \xNN.
std::string as_report_text(std::string_view bytes);

std::string junit_report(const std::vector<FileResults>& files, const TestTally& total);
std::string lcov_report(const Coverage& coverage);

}  // namespace perigee
