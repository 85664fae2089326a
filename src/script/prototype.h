#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "script/lua.h"

// A compiled function. The instruction set is fixed for all of Lua 5.1.
namespace perigee::script {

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
  kCall = 28,
  kTailCall = 29,
  kReturn = 30,
  kForLoop = 31,
  kGenericForLoop = 33,
  kSetList = 34,
};

struct Instruction {
  uint32_t word;

  Op op() const { return static_cast<Op>(word & 0x3F); }
  uint32_t a() const { return word >> 6 & 0xFF; }
  uint32_t b() const { return word >> 23; }
  uint32_t c() const { return word >> 14 & 0x1FF; }
  uint32_t constant() const { return word >> 14; }
  int64_t jump_distance() const { return int64_t{constant()} - 0x1FFFF; }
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
  bool is_call() const { return is_between(Op::kCall, Op::kTailCall); }
  // These read the two registers after A as well.
  bool controls_loop() const { return is_between(Op::kForLoop, Op::kGenericForLoop); }
  // It sets register A from its operands, and goes on to the next instruction.
  bool only_computes() const {
    return op() <= Op::kLoadConstant || is_between(Op::kGetUpvalue, Op::kGetTable) || is_between(Op::kAdd, Op::kLength);
  }
};

struct Constant {
  std::string_view text;  // empty, unless a string
  lua_Number number = 0;  // zero, unless a number
};

struct Prototype {
  uint8_t parameter_count = 0;
  bool is_variadic = false;
  std::vector<Instruction> code;
  std::vector<Constant> constants;
  std::vector<int> locals_at;  // by instruction: the registers above these are temporaries

  bool is_local(uint32_t reg, size_t at) const { return static_cast<int>(reg) < locals_at[at]; }
  // An empty one if the operand is a register.
  Constant constant_operand(uint32_t operand) const { return operand >= 256 ? constants[operand - 256] : Constant(); }
};

}  // namespace perigee::script
