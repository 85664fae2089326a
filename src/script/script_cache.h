#pragma once

// The scripts of EVAL and SCRIPT LOAD, found by digest or by their whole text, which is far quicker to hash than SHA-1.
// Those that came by EVAL alone are bounded in number: applications that paste values into their scripts make a new one
// for each call.

#include <list>
#include <string>
#include <string_view>
#include <unordered_map>

#include "script/vm.h"

namespace perigee::script {

struct Script : Program {
  std::string source;
  std::string_view code;   // within it, after the header
  bool is_pinned = false;  // by SCRIPT LOAD, against eviction
  bool is_kept = false;    // in the log and in snapshots
  std::list<Script>::iterator place;
};

class ScriptCache {
 public:
  static constexpr size_t kDigestLength = 40;
  static constexpr size_t kMostUnpinned = 500;
  // SCRIPT EXISTS <mark> <digest> tells the feed's readers of an eviction. To Redis it is a harmless question.
  static constexpr std::string_view kEvictedMark = "evicted";

  ScriptCache(Engine& engine, const ScriptSettings& settings) : engine_(engine), vm_(engine, settings) {}

  // Null if there is none. The digest may be in either case.
  Script* find_by_digest(std::string_view digest) const;
  Script* find_by_source(std::string_view source) const;

  // Compiles it unless it is known. Throws CommandError.
  Script& add(std::string_view source, bool pin, const Context* caller);
  void run(Script& script, const Invocation& invocation, Context& ctx);
  // Somebody now relies on its digest. Call this outside its transaction, so that no rollback takes it out of the feed.
  void keep(Script& script);
  void forget(std::string_view digest);
  void flush();
  void tick();

  void for_each(FunctionRef<void(const Script&)> visit) const;
  size_t size() const { return by_digest_.size(); }
  // Outside Lua's heap.
  size_t bytes() const { return bytes_; }
  const LazyVm& vm() const { return vm_; }

  uint64_t evictions = 0;

 private:
  // A digest is its own hash.
  struct DigestHash {
    size_t operator()(std::string_view digest) const noexcept;
  };

  Script& insert(std::string_view source, const Context* caller);
  void evict_oldest();
  void erase(const Script& script);
  // False while writes are paused, when the feed must stand still.
  bool feed(std::initializer_list<std::string_view> command) const;

  Engine& engine_;
  LazyVm vm_;
  std::list<Script> pinned_;
  std::list<Script> unpinned_;  // least recently used first
  std::unordered_map<std::string_view, Script*, DigestHash> by_digest_;
  std::unordered_map<std::string_view, Script*> by_source_;
  size_t bytes_ = 0;
};

}  // namespace perigee::script
