#include "script/script_cache.h"

#include "base/bytes.h"
#include "base/digest.h"
#include "engine/engine.h"
#include "script/shebang.h"

namespace perigee::script {
namespace {

size_t bytes_of_script(const Script& script) {
  return sizeof(Script) + script.source.size() + script.id.size() + script.name.size();
}

}  // namespace

size_t ScriptCache::DigestHash::operator()(std::string_view digest) const noexcept {
  return load<uint64_t>(digest.data()) ^ load<uint64_t>(digest.data() + sizeof(uint64_t)) << 4;
}

Script* ScriptCache::find_by_digest(std::string_view digest) const {
  if (digest.size() != kDigestLength) return nullptr;
  auto found = by_digest_.find(digest);
  if (found == by_digest_.end()) found = by_digest_.find(to_lower(digest));
  return found != by_digest_.end() ? found->second : nullptr;
}

Script* ScriptCache::find_by_source(std::string_view source) const {
  const auto found = by_source_.find(source);
  return found != by_source_.end() ? found->second : nullptr;
}

Script& ScriptCache::add(std::string_view source, bool pin, const Context* caller) {
  Script* const known = find_by_source(source);
  Script& script = known != nullptr ? *known : insert(source, caller);
  if (pin && !std::exchange(script.is_pinned, true)) pinned_.splice(pinned_.end(), unpinned_, script.place);
  if (unpinned_.size() > kMostUnpinned) evict_oldest();
  return script;
}

Script& ScriptCache::insert(std::string_view source, const Context* caller) {
  std::list<Script> staged(1);
  Script& script = staged.front();
  script.source = source;
  Header header = parse_script_header(script.source);
  script.flags = header.flags;
  script.name = std::move(header.name);
  script.name_is_declared = header.name_is_declared;
  script.code = header.code;
  script.id = sha1_hex(source);
  script.place = staged.begin();
  vm_.use([&](Vm& vm) { vm.compile_script(script, script.code, caller); });

  // Two texts with one digest can be made on purpose. Neither may stand in for the other.
  if (!by_digest_.emplace(script.id, &script).second) fail("ERR Another script has the same SHA1 digest");
  by_source_.emplace(script.source, &script);
  unpinned_.splice(unpinned_.end(), staged);
  bytes_ += bytes_of_script(script);
  return script;
}

void ScriptCache::evict_oldest() {
  const Script& oldest = unpinned_.front();
  // The feed's readers hold it as loaded, and would never evict it themselves.
  if (oldest.is_kept) feed({"SCRIPT", "EXISTS", kEvictedMark, oldest.id});
  erase(oldest);
  ++evictions;
}

void ScriptCache::erase(const Script& script) {
  by_digest_.erase(script.id);
  by_source_.erase(script.source);
  bytes_ -= bytes_of_script(script);
  (script.is_pinned ? pinned_ : unpinned_).erase(script.place);
}

bool ScriptCache::feed(std::initializer_list<std::string_view> command) const {
  if (engine_.conditions.is_raised(Conditions::kWritesPaused)) return false;
  // A replica's own clients change its cache, but must add nothing to the stream that it passes on.
  engine_.store.feed.append(ChangeFeed::kAnyDb, as_argv(command),
                            engine_.is_replica() ? ChangeFeed::kLog : ChangeFeed::kEverybody);
  return true;
}

void ScriptCache::keep(Script& script) { script.is_kept = feed({"SCRIPT", "LOAD", script.source}); }

void ScriptCache::forget(std::string_view digest) {
  const Script* const script = find_by_digest(digest);
  if (script == nullptr) return;
  feed({"SCRIPT", "EXISTS", kEvictedMark, digest});
  erase(*script);
}

void ScriptCache::run(Script& script, const Invocation& invocation, Context& ctx) {
  if (!script.is_pinned) unpinned_.splice(unpinned_.end(), unpinned_, script.place);
  vm_.use([&](Vm& vm) {
    if (!script.compiled.function) [[unlikely]]
      vm.compile_script(script, script.code, &ctx);
    vm.run(script, invocation, ctx);
  });
}

void ScriptCache::flush() {
  feed({"SCRIPT", "FLUSH"});
  vm_.discard();
  by_digest_ = {};
  by_source_ = {};
  pinned_.clear();
  unpinned_.clear();
  bytes_ = 0;
}

// Nothing of a script outlives its run, so a heap far larger than the compiled code is garbage. Dropping it whole is
// much quicker than collecting it.
void ScriptCache::tick() {
  constexpr size_t kMostGarbage = size_t{64} << 20;
  constexpr size_t kMostCodePerByte = 32;
  vm_.bytes() > kMostGarbage + bytes_* kMostCodePerByte ? vm_.discard() : vm_.tick();
}

void ScriptCache::for_each(FunctionRef<void(const Script&)> visit) const {
  for (const Script& script : pinned_) visit(script);
  for (const Script& script : unpinned_) visit(script);
}

}  // namespace perigee::script
