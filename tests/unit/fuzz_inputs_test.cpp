#include <gtest/gtest.h>

#include "base/text.h"
#include "fuzz/targets.h"
#include "support/data_files.h"

namespace perigee::test {
namespace {

TEST(FuzzInputs, EachKeptInputPassesItsTarget) {
  for (const FuzzTarget& target : kFuzzTargets) {
    for (const std::string& path : data_files(concat("fuzz/inputs/", target.name))) {
      EXPECT_NO_THROW(target.run(read_whole_file(path))) << path;
    }
  }
}

}  // namespace
}  // namespace perigee::test
