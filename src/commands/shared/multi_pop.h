#pragma once

#include <string_view>

#include "engine/args.h"

namespace perigee {

// The arguments of LMPOP, ZMPOP and their blocking forms: "numkeys key [key ...] <low | high> [COUNT count]".
struct MultiPop {
  MultiPop(Args args, std::string_view low_end, std::string_view high_end)
      : keys(
            args.take(static_cast<size_t>(args.next_integer_in(1, INT64_MAX, "ERR numkeys should be greater than 0")))),
        from_high_end(args.accept(high_end)) {
    if (!from_high_end && !args.accept(low_end)) fail(errors::kSyntax);
    if (args.accept("COUNT"))
      count = static_cast<size_t>(args.next_integer_in(1, INT64_MAX, "ERR count should be greater than 0"));
    args.expect_done();
  }

  Argv keys;
  bool from_high_end;
  size_t count = 1;
};

}  // namespace perigee
