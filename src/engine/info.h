#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.h"

namespace perigee {

// The "name:value" lines of one section of INFO.
class InfoWriter {
 public:
  explicit InfoWriter(std::string& out) : out_(out) {}

  // Line breaks in either become spaces.
  void field(std::string_view name, std::string_view value);
  void field(std::string_view name, std::integral auto value) { field(name, integer_text(+value).view()); }
  // With two decimal places.
  void field(std::string_view name, double value);

 private:
  std::string& out_;
};

// Each part of the server writes its own fields, and several may add to one section.
class InfoSections {
 public:
  struct Contribution {
    std::string_view section;  // as in its heading: "Persistence"
    std::function<void(InfoWriter&)> write;
  };

  void add(std::string_view section, std::function<void(InfoWriter&)> write) {
    all_.push_back({section, std::move(write)});
  }
  const std::vector<Contribution>& all() const { return all_; }

 private:
  std::vector<Contribution> all_;
};

}  // namespace perigee
