#pragma once

#include <string>

#include "support/test_engine.h"

namespace perigee::test {

enum class Likeness {
  // All that a command can see of the data: also encodings, the order inside small collections, and idle consumers.
  kExact,
  // What a copy made through a snapshot or the feed must share with its original.
  kEquivalent,
};

// Every live key of every database, a line each, sorted. It is read through commands, by a client of its own.
std::string dump_state(TestEngine& server, Likeness likeness = Likeness::kEquivalent);

// Empty if the two dumps are equal, otherwise the first line in which they differ.
std::string first_difference(const std::string& expected, const std::string& actual);

}  // namespace perigee::test
