#pragma once

// Proves what one function does with a table that it is given. The proofs rest on how Lua's compiler uses registers:
// a temporary is read exactly once, by the expression that it is part of, and no closure can capture it; a local is
// copied before it joins a run of registers, and is captured by a move, so that every use of it names it.

#include <vector>

#include "script/program.h"
#include "script/prototype.h"

namespace perigee::script {

class UseProver {
 public:
  explicit UseProver(const Prototype& function);

  // The table that this instruction loads into a register.
  TableUse use_of_loaded_table(size_t load_at) const;
  TableUse use_of_parameter(uint32_t reg) const;

 private:
  void find_command_calls();
  bool loads_command_caller(size_t at) const;
  TableUse use_by_look_up(size_t at) const;
  // Whether a value does nothing but become an argument of redis.call or redis.pcall.
  bool is_only_passed_on(size_t made_at) const;
  bool is_local_only_passed_on(uint32_t reg, size_t from) const;

  const Prototype& function_;
  const std::vector<Instruction>& code_;
  std::vector<bool> calls_command_;  // by instruction; empty for a function that is too long to follow values through
};

}  // namespace perigee::script
