#include "script/workbench/programs.h"

#include <algorithm>
#include <tuple>

namespace perigee::script {

std::vector<StoredProgram> stored_programs(const Scripting& owner) {
  std::vector<StoredProgram> all;
  owner.scripts.for_each([&](const Script& script) { all.push_back({&*script.place, script.source}); });
  for (const auto& [name, library] : owner.functions.all()) {
    for (const Function& function : library.functions) {
      all.push_back({owner.functions.find(function.name)->function, library.source});
    }
  }
  std::sort(all.begin(), all.end(), [](const StoredProgram& a, const StoredProgram& b) {
    return std::tie(b.program->stats.total_ticks, a.program->id) <
           std::tie(a.program->stats.total_ticks, b.program->id);
  });
  return all;
}

std::vector<StoredProgram> programs_called(const Scripting& owner, std::string_view name) {
  constexpr size_t kShortestPrefix = 7;
  std::vector<StoredProgram> found = stored_programs(owner);
  std::erase_if(found, [&](const StoredProgram& stored) {
    const Program& program = *stored.program;
    const bool by_digest = program.kind == Program::Kind::kScript && name.size() >= kShortestPrefix &&
                           equals_ignoring_case(std::string_view(program.id).substr(0, name.size()), name);
    return !by_digest && !equals_ignoring_case(program.name, name);
  });
  constexpr size_t kLongestEcho = 128;
  if (found.empty()) fail("ERR No script or function is called ", quote(name.substr(0, kLongestEcho)));
  return found;
}

}  // namespace perigee::script
