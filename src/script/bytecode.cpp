#include "script/bytecode.h"

#include <numeric>
#include <optional>
#include <vector>

#include "base/bytes.h"
#include "script/lib/scratch.h"
#include "script/use_prover.h"

// The input is what lua_dump() has just written for code that this process compiled, so it is trusted. Its layout is
// fixed for all of Lua 5.1.
namespace perigee::script {
namespace {

class DumpReader {
 public:
  explicit DumpReader(std::string_view dump) : next_(dump.data() + kHeaderSize) {}

  CodeFacts study() {
    const Prototype outermost = read_function();
    const UseProver prover(outermost);
    for (const uint32_t reg : {0U, 1U}) facts_.parameters[reg] = prover.use_of_parameter(reg);
    return std::move(facts_);
  }

  std::vector<int> list_lines() {
    lines_.emplace();
    read_function();
    return std::move(*lines_);
  }

 private:
  static constexpr size_t kHeaderSize = 12;

  const char* take(size_t size) { return std::exchange(next_, next_ + size); }
  template <typename T>
  T read() {
    return load<T>(take(sizeof(T)));
  }
  size_t read_count() { return static_cast<size_t>(read<int>()); }
  std::string_view read_string() {
    const auto size_with_nul = read<size_t>();
    return {take(size_with_nul), size_with_nul != 0 ? size_with_nul - 1 : 0};
  }

  Constant read_constant() {
    const auto type = read<char>();
    if (type == LUA_TSTRING) return {.text = read_string()};
    if (type == LUA_TNUMBER) return {.number = read<lua_Number>()};
    if (type == LUA_TBOOLEAN) take(1);
    return {};
  }

  std::vector<int> read_locals(size_t instruction_count) {
    std::vector<int> locals(instruction_count + 1);
    for (size_t left = read_count(); left > 0; --left) {
      read_string();
      ++locals[read_count()];
      --locals[read_count()];
    }
    std::partial_sum(locals.begin(), locals.end(), locals.begin());
    return locals;
  }

  // Lua's parser bounds the depth of this recursion.
  Prototype read_function() {
    Prototype function;
    read_string();
    take(2 * sizeof(int) + 1);  // its first and last line, and how many upvalues it has
    function.parameter_count = read<uint8_t>();
    function.is_variadic = read<uint8_t>() != 0;
    take(1);  // the size of its frame
    function.code.resize(read_count());
    for (Instruction& instruction : function.code) instruction.word = read<uint32_t>();
    function.constants.resize(read_count());
    for (Constant& constant : function.constants) constant = read_constant();
    for (size_t left = read_count(); left > 0; --left) read_function();
    const char* const line_numbers = take(read_count() * sizeof(int));
    if (lines_) note_lines(function, line_numbers);
    function.locals_at = read_locals(function.code.size());
    for (size_t left = read_count(); left > 0; --left) read_string();  // the names of upvalues
    note_globals(function);
    return function;
  }

  void note_globals(const Prototype& function) {
    const UseProver prover(function);
    for (size_t at = 0; at < function.code.size(); ++at) {
      const Instruction instruction = function.code[at];
      if (instruction.op() == Op::kSetGlobal) facts_.assigns_globals = true;
      if (instruction.op() == Op::kGetGlobal) {
        facts_.globals[std::string(function.constants[instruction.constant()].text)].add(
            prover.use_of_loaded_table(at));
      }
      // Here the next word is a number, not an instruction.
      if (instruction.op() == Op::kSetList && instruction.c() == 0) ++at;
    }
  }

  // Other jumps may bypass a jump, and the return that the compiler adds at the end may be out of reach.
  void note_lines(const Prototype& function, const char* line_numbers) {
    for (size_t at = 0; at + 1 < function.code.size(); ++at) {
      if (function.code[at].op() != Op::kJump) lines_->push_back(load<int>(line_numbers + at * sizeof(int)));
    }
  }

  const char* next_;
  CodeFacts facts_;
  std::optional<std::vector<int>> lines_;
};

// False for a function written in C, which has no bytecode.
bool dump_function(lua_State* lua, lib::Scratch& dump) {
  const lua_Writer append = [](lua_State* /*lua*/, const void* bytes, size_t size, void* out) {
    static_cast<lib::Scratch*>(out)->append({static_cast<const char*>(bytes), size});
    return 0;
  };
  return lua_dump(lua, append, &dump) == 0;
}

}  // namespace

CodeFacts study_bytecode(lua_State* lua) {
  lib::Scratch dump(lua);
  if (!dump_function(lua, dump)) return {.assigns_globals = true};
  return DumpReader(dump.view()).study();
}

std::vector<int> lines_with_code(lua_State* lua) {
  lib::Scratch dump(lua);
  if (!dump_function(lua, dump)) return {};
  return DumpReader(dump.view()).list_lines();
}

}  // namespace perigee::script
