#pragma once

// The containers that Redis packs into one string of a snapshot. Perigee holds none of them in memory.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.h"

namespace perigee::rdb {

enum class PackedFormat { kListpack, kZiplist, kIntset, kZipmap };

// One element: bytes inside the container, or an integer.
class Element {
 public:
  Element(std::string_view bytes) : bytes_(bytes) {}
  Element(int64_t number) : number_(integer_text(number)) {}

  std::string_view text() const { return number_.size != 0 ? number_.view() : bytes_; }
  // Throws FormatError if it is not one.
  int64_t integer() const;

 private:
  std::string_view bytes_;
  NumberText number_{};
};

// Checks the whole container, and throws FormatError at any fault.
std::vector<Element> unpack(PackedFormat format, std::string_view bytes);

// Streams have no plain form in a snapshot, so listpacks are written too.
class ListpackBuilder {
 public:
  void add(std::string_view bytes);
  void add(int64_t number);
  std::string finish() const;

 private:
  void close_element(size_t start);

  std::string body_;
  size_t count_ = 0;
};

}  // namespace perigee::rdb
