#include "script/bytecode.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "base/bytes.h"
#include "script/lib/scratch.h"

// The input is what lua_dump() has just written for code that this process compiled, so it is trusted. Its layout and
// the instruction set are fixed for all of Lua 5.1.
namespace perigee::script {
namespace {

enum class Op : uint8_t {
  kMove = 0,
  kLoadConstant = 1,
  kGetUpvalue = 4,
  kGetGlobal = 5,
  kGetTable = 6,
  kSetGlobal = 7,
  kSetTable = 9,
  kSelf = 11,
  kAdd = 12,
  kPower = 17,
  kLength = 20,
  kConcat = 21,
  kJump = 22,
  kEqual = 23,
  kLessOrEqual = 25,
  kTestSet = 27,
  kReturn = 30,
  kSetList = 34,
};

struct Instruction {
  uint32_t word;

  Op op() const { return static_cast<Op>(word & 0x3F); }
  uint32_t a() const { return word >> 6 & 0xFF; }
  uint32_t b() const { return word >> 23; }
  uint32_t c() const { return word >> 14 & 0x1FF; }
  uint32_t constant() const { return word >> 14; }
  bool is_between(Op first, Op last) const { return op() >= first && op() <= last; }

  // Where B or C may be a register or a constant, constants start at 256, above every register.
  bool has_register_c() const {
    return op() == Op::kGetTable || op() == Op::kSetTable || op() == Op::kConcat || is_between(Op::kSelf, Op::kPower) ||
           is_between(Op::kEqual, Op::kLessOrEqual);
  }
  bool has_register_b() const {
    return has_register_c() || op() == Op::kMove || op() == Op::kTestSet || is_between(Op::kAdd, Op::kLength);
  }
  bool has_register_a() const { return !is_between(Op::kJump, Op::kLessOrEqual) && !(op() == Op::kReturn && b() == 1); }

  bool names(uint32_t reg) const {
    return (has_register_a() && a() == reg) || (has_register_b() && b() == reg) || (has_register_c() && c() == reg);
  }
  bool looks_up_in(uint32_t reg) const {
    return b() == reg && (op() == Op::kLength || (op() == Op::kGetTable && c() != reg));
  }
  // It sets register A from its operands, and goes on to the next instruction.
  bool only_computes() const {
    return op() <= Op::kLoadConstant || is_between(Op::kGetUpvalue, Op::kGetTable) || is_between(Op::kAdd, Op::kLength);
  }
};

struct Prototype {
  uint8_t parameter_count = 0;
  bool is_variadic = false;
  std::vector<Instruction> code;
  std::vector<std::string_view> constants;  // empty, unless a string
  std::vector<int> locals_at;               // by instruction: the registers above these are temporaries
};

// The compiler reads a temporary exactly once, and no closure can capture it. So a table that is loaded into one, and
// is next met as the subject of a look-up, goes nowhere else.
TableUse use_of_loaded_table(const Prototype& function, size_t load_at) {
  constexpr size_t kLongestKeyExpression = 12;
  const uint32_t reg = function.code[load_at].a();
  const size_t end = std::min(function.code.size(), load_at + kLongestKeyExpression);
  for (size_t at = load_at + 1; at < end && function.locals_at[at] <= static_cast<int>(reg); ++at) {
    const Instruction next = function.code[at];
    if (next.looks_up_in(reg)) return TableUse::kLooksUp;
    if (!next.only_computes() || next.a() < reg || next.names(reg)) break;
  }
  return TableUse::kAny;
}

// A local is copied before it joins a run of registers, and a closure captures it by a move, so every use names it.
TableUse use_of_parameter(const Prototype& function, uint32_t reg) {
  if (reg >= function.parameter_count) return function.is_variadic ? TableUse::kAny : TableUse::kNone;
  TableUse use = TableUse::kNone;
  for (const Instruction instruction : function.code) {
    if (!instruction.names(reg)) continue;
    if (!instruction.looks_up_in(reg)) return TableUse::kAny;
    use = TableUse::kLooksUp;
  }
  return use;
}

class DumpReader {
 public:
  explicit DumpReader(std::string_view dump) : next_(dump.data() + kHeaderSize) {}

  CodeFacts study() {
    const Prototype outermost = read_function();
    for (const uint32_t reg : {0U, 1U}) facts_.parameters[reg] = use_of_parameter(outermost, reg);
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

  std::string_view read_constant() {
    const auto type = read<char>();
    if (type == LUA_TSTRING) return read_string();
    if (type != LUA_TNIL) take(type == LUA_TNUMBER ? sizeof(lua_Number) : 1);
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
    for (std::string_view& constant : function.constants) constant = read_constant();
    for (size_t left = read_count(); left > 0; --left) read_function();
    const char* const line_numbers = take(read_count() * sizeof(int));
    if (lines_) note_lines(function, line_numbers);
    function.locals_at = read_locals(function.code.size());
    for (size_t left = read_count(); left > 0; --left) read_string();  // the names of upvalues
    note_globals(function);
    return function;
  }

  void note_globals(const Prototype& function) {
    for (size_t at = 0; at < function.code.size(); ++at) {
      const Instruction instruction = function.code[at];
      if (instruction.op() == Op::kSetGlobal) facts_.assigns_globals = true;
      if (instruction.op() == Op::kGetGlobal) {
        TableUse& use = facts_.globals[std::string(function.constants[instruction.constant()])];
        use = std::max(use, use_of_loaded_table(function, at));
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
