#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/string_map.h"
#include "engine/script_catalog.h"
#include "script/vm.h"

namespace perigee::script {

struct Library {
  std::string source;
  std::vector<Function> functions;
};

// The function libraries. They have a Lua state of their own, in which their local variables last from call to call.
class LibrarySet {
 public:
  struct Entry {
    Library* library;
    Function* function;
  };

  LibrarySet(Engine& engine, const ScriptSettings& settings) : vm_(engine, settings) {}

  // By a function's name, in any case. Null if there is none.
  const Entry* find(std::string_view name) const;
  const StringMap<Library>& all() const { return libraries_; }

  // These two throw CommandError, and then change nothing. load() returns the library's name.
  std::string load(std::string_view source, bool replace, const Context& caller);
  void restore(std::span<const std::string> sources, ScriptCatalog::Policy policy);
  // False if there is no such library.
  bool remove(std::string_view name);
  void flush();

  void run(const Entry& entry, const Invocation& invocation, Context& ctx);
  void tick() { vm_.tick(); }

  size_t function_count() const { return by_function_.size(); }
  // Outside Lua's heap.
  size_t bytes() const { return bytes_; }
  const LazyVm& vm() const { return vm_; }

  // Watches the body of each library that loads.
  Observer* body_observer = nullptr;

 private:
  struct IgnoringCase {
    size_t operator()(std::string_view name) const noexcept;
    bool operator()(std::string_view a, std::string_view b) const { return equals_ignoring_case(a, b); }
  };
  using FunctionIndex = std::unordered_map<std::string_view, Entry, IgnoringCase, IgnoringCase>;

  std::vector<Function> run_body(std::string_view source, const Context* caller);
  void revive(Library& library);
  void check_function_names(const StringMap<Library>& incoming, bool replaces_all) const;
  void adopt(StringMap<Library> incoming);

  LazyVm vm_;
  StringMap<Library> libraries_;
  FunctionIndex by_function_;
  size_t bytes_ = 0;
};

}  // namespace perigee::script
