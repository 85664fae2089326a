#include "script/use_prover.h"

#include <algorithm>
#include <bitset>

namespace perigee::script {

UseProver::UseProver(const Prototype& function) : function_(function), code_(function.code) {
  // This bounds the time, and leaves out every function that is long enough to have data among its instructions.
  constexpr size_t kLongestFollowed = 4000;
  if (code_.size() <= kLongestFollowed) find_command_calls();
}

void UseProver::find_command_calls() {
  std::vector<bool> is_jumped_to(code_.size() + 1);
  for (size_t at = 0; at < code_.size(); ++at) {
    if (code_[at].op() == Op::kJump) is_jumped_to[at + 1 + code_[at].jump_distance()] = true;
  }
  calls_command_.resize(code_.size());
  std::bitset<256> holds_caller;
  for (size_t at = 0; at < code_.size(); ++at) {
    const Instruction instruction = code_[at];
    if (!instruction.has_register_a()) continue;
    calls_command_[at] = instruction.is_call() && holds_caller[instruction.a()];
    // A jump brings another value: (other or redis).call, or (other or redis.call).
    holds_caller[instruction.a()] = loads_command_caller(at) && !is_jumped_to[at] && !is_jumped_to[at + 1];
  }
}

// No script can replace the global or its functions.
bool UseProver::loads_command_caller(size_t at) const {
  if (at == 0 || code_[at].op() != Op::kGetTable) return false;
  const Instruction load = code_[at - 1];
  if (load.op() != Op::kGetGlobal || load.a() != code_[at].b()) return false;
  const std::string_view library = function_.constants[load.constant()].text;
  const std::string_view name = function_.constant_operand(code_[at].c()).text;
  return (library == "redis" || library == "server") && (name == "call" || name == "pcall");
}

// A table that is loaded into a temporary, and is next met as the subject of a look-up, goes nowhere else.
TableUse UseProver::use_of_loaded_table(size_t load_at) const {
  constexpr size_t kLongestKeyExpression = 12;
  const uint32_t reg = code_[load_at].a();
  const size_t end = std::min(code_.size(), load_at + kLongestKeyExpression);
  for (size_t at = load_at + 1; at < end && !function_.is_local(reg, at); ++at) {
    const Instruction next = code_[at];
    if (next.looks_up_in(reg)) return use_by_look_up(at);
    if (!next.only_computes() || next.a() < reg || next.names(reg)) break;
  }
  return kAnyUse;
}

TableUse UseProver::use_of_parameter(uint32_t reg) const {
  if (reg >= function_.parameter_count) return function_.is_variadic ? kAnyUse : TableUse();
  TableUse use;
  for (size_t at = 0; at < code_.size(); ++at) {
    if (code_[at].names(reg)) use.add(code_[at].looks_up_in(reg) ? use_by_look_up(at) : kAnyUse);
  }
  return use;
}

TableUse UseProver::use_by_look_up(size_t at) const {
  if (code_[at].op() == Op::kLength || is_only_passed_on(at)) return {TableUse::kLooksUp};
  const lua_Number index = function_.constant_operand(code_[at].c()).number;
  if (index < 1 || index > INT32_MAX) return {TableUse::kLooksUp, kAllElements};
  return {TableUse::kLooksUp, element_bit(static_cast<size_t>(index) - 1)};
}

bool UseProver::is_only_passed_on(size_t made_at) const {
  const uint32_t reg = code_[made_at].a();
  if (calls_command_.empty() || function_.is_local(reg, made_at)) return false;
  for (size_t at = made_at + 1; at < code_.size(); ++at) {
    if (function_.is_local(reg, at)) return is_local_only_passed_on(reg, at);
    const Instruction next = code_[at];
    if (next.names(reg)) return false;
    // Whatever reads a run of registers begins below this one.
    if (next.has_register_a() && next.a() < reg) return calls_command_[at];
  }
  return false;
}

bool UseProver::is_local_only_passed_on(uint32_t reg, size_t from) const {
  for (size_t at = from; at < code_.size() && function_.is_local(reg, at); ++at) {
    const Instruction next = code_[at];
    if (next.controls_loop() && next.a() <= reg) return false;
    // The move by which a closure captures it names register zero, which is a local too.
    if (next.names(reg) && (next.op() != Op::kMove || !is_only_passed_on(at))) return false;
  }
  return true;
}

}  // namespace perigee::script
