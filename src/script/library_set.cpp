#include "script/library_set.h"

#include <unordered_set>

#include "script/shebang.h"

namespace perigee::script {
namespace {

size_t bytes_of_library(const Library& library) {
  return sizeof(Library) + library.source.size() + library.functions.size() * sizeof(Function);
}

}  // namespace

// FNV-1a. Setting one bit folds the case of every character that a name may have.
size_t LibrarySet::IgnoringCase::operator()(std::string_view name) const noexcept {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : name) hash = (hash ^ static_cast<uint8_t>(c | 0x20)) * 0x100000001b3;
  return hash;
}

const LibrarySet::Entry* LibrarySet::find(std::string_view name) const {
  const auto found = by_function_.find(name);
  return found != by_function_.end() ? &found->second : nullptr;
}

std::vector<Function> LibrarySet::run_body(std::string_view source, const Context* caller) {
  const Header header = parse_library_header(source);
  const Program body{
      .kind = Program::Kind::kLibrary, .id = header.name, .name = header.name, .observer = body_observer};
  return vm_.use([&](Vm& vm) { return vm.load_library(body, header.code, caller); });
}

std::string LibrarySet::load(std::string_view source, bool replace, const Context& caller) {
  std::string name = parse_library_header(source).name;
  if (!replace && libraries_.contains(name)) fail("ERR Library '", name, "' already exists");
  StringMap<Library> incoming;
  incoming.emplace(name, Library{std::string(source), run_body(source, &caller)});
  check_function_names(incoming, false);
  adopt(std::move(incoming));
  return name;
}

void LibrarySet::restore(std::span<const std::string> sources, ScriptCatalog::Policy policy) {
  using enum ScriptCatalog::Policy;
  StringMap<Library> incoming;
  for (const std::string& source : sources) {
    const std::string name = parse_library_header(source).name;
    if (incoming.contains(name)) fail("ERR Library '", name, "' already exists");
    if (policy == kAppend && libraries_.contains(name)) fail("ERR Library ", name, " already exists");
    incoming.emplace(name, Library{source, run_body(source, nullptr)});
  }
  check_function_names(incoming, policy == kFlush);
  while (policy == kFlush && !libraries_.empty()) remove(libraries_.begin()->first);
  adopt(std::move(incoming));
}

// No two libraries may have a function of the same name. Those that are about to be replaced do not count.
void LibrarySet::check_function_names(const StringMap<Library>& incoming, bool replaces_all) const {
  std::unordered_set<const Library*> leaving;
  for (const auto& [name, library] : incoming) {
    if (const auto old = libraries_.find(name); old != libraries_.end()) leaving.insert(&old->second);
  }
  std::unordered_map<std::string_view, const Library*, IgnoringCase, IgnoringCase> owners;
  for (const auto& [name, library] : incoming) {
    for (const Function& function : library.functions) {
      const Entry* const old = replaces_all ? nullptr : find(function.name);
      const bool is_taken = old != nullptr && !leaving.contains(old->library);
      if (is_taken || owners.emplace(function.name, &library).first->second != &library) {
        fail("ERR Function ", function.name, " already exists");
      }
    }
  }
}

void LibrarySet::adopt(StringMap<Library> incoming) {
  for (const auto& [name, library] : incoming) remove(name);
  for (auto& [name, library] : incoming) {
    for (Function& function : library.functions) by_function_.emplace(function.name, Entry{&library, &function});
    bytes_ += bytes_of_library(library);
  }
  libraries_.merge(incoming);
}

bool LibrarySet::remove(std::string_view name) {
  const auto found = libraries_.find(name);
  if (found == libraries_.end()) return false;
  for (const Function& function : found->second.functions) by_function_.erase(function.name);
  bytes_ -= bytes_of_library(found->second);
  libraries_.erase(found);
  return true;
}

void LibrarySet::flush() {
  vm_.discard();
  by_function_ = {};
  libraries_.clear();
  bytes_ = 0;
}

// After its Lua state has been discarded. A body sees nothing that changes, so it registers the same functions again.
void LibrarySet::revive(Library& library) {
  std::vector<Function> fresh = run_body(library.source, nullptr);
  StringMap<Compiled*> by_name;
  for (Function& function : fresh) by_name.emplace(function.name, &function.compiled);
  for (Function& function : library.functions) {
    if (const auto found = by_name.find(function.name); found != by_name.end()) {
      function.compiled = std::move(*found->second);
    }
  }
}

void LibrarySet::run(const Entry& entry, const Invocation& invocation, Context& ctx) {
  if (!entry.function->compiled.function) [[unlikely]] {
    revive(*entry.library);
    if (!entry.function->compiled.function) fail("ERR Function not found");
  }
  vm_.use([&](Vm& vm) { vm.run(*entry.function, invocation, ctx); });
}

}  // namespace perigee::script
