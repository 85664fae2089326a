#pragma once

#include "app/test_reports.h"

namespace perigee {

// What `perigee test` prints as it goes. It uses colour only on a terminal, and not if NO_COLOR is set.
class TestConsole {
 public:
  explicit TestConsole(bool is_verbose);

  void show_test(const script::TestResult& test) const;
  void show_file(const FileResults& file) const;
  void show_coverage(const Coverage& coverage) const;
  void show_total(const TestTally& total, int64_t took_us) const;

 private:
  std::string label(script::TestResult::Outcome outcome) const;

  bool is_verbose_;
  bool has_colour_;
};

}  // namespace perigee
