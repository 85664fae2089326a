#include "commands/test_mode/test_mode.h"

#include "engine/blocking.h"
#include "engine/script_catalog.h"
#include "engine/settings.h"
#include "store/expiry.h"

namespace perigee {

TestMode::TestMode(Engine& engine) : engine_(engine) {
  engine.settings().add({"test-mode", bind_flag(engine.identity.test_mode),
                         "Keep nothing on disk, listen on loopback, and offer the TEST command.", Setting::kFixed});
}

void TestMode::start() {
  if (engine_.identity.test_mode) add_test_commands(engine_.commands, *this);
}

void TestMode::catch_up_with_clock() {
  engine_.clock.refresh();
  engine_.active_expiry().run_to_completion();
  engine_.blocking().time_out_due();
  engine_.host.request_turn();
}

void TestMode::set_clock_us(int64_t unix_us) {
  engine_.clock.set_us(unix_us);
  catch_up_with_clock();
}

void TestMode::seed(uint64_t seed) {
  engine_.random = Random(seed);
  engine_.store.reseed();
}

std::unique_ptr<Keyspace> TestMode::copy_of(const Keyspace& original) {
  auto copy = engine_.store.make_keyspace();
  if (original.size() != 0) copy->reserve(original.size());
  original.table().for_each([&](const Entry* entry) {
    OwnedEntry twin = entry->clone(entry->key(), entry->expiry(), engine_.random);
    twin->set_access(entry->access());
    copy->link(copy->hashed(entry->key()), std::move(twin));
  });
  return copy;
}

void TestMode::save(std::string_view name) {
  Fixture fixture{engine_.clock, engine_.random};
  for (int i = 0; i < engine_.store.database_count(); ++i)
    fixture.databases.push_back(copy_of(engine_.store.database(i).keyspace()));
  for (const auto source : engine_.scripts->libraries()) fixture.libraries.emplace_back(source);
  for (const auto source : engine_.scripts->kept_scripts()) fixture.scripts.emplace_back(source);
  fixtures_.insert_or_assign(std::string(name), std::move(fixture));
}

bool TestMode::restore(std::string_view name) {
  const auto found = fixtures_.find(name);
  if (found == fixtures_.end()) return false;
  const Fixture& fixture = found->second;
  engine_.scripts->restore_libraries(fixture.libraries, ScriptCatalog::Policy::kFlush);
  for (const auto& source : fixture.scripts) engine_.scripts->restore_script(source);
  engine_.clock = fixture.clock;
  engine_.random = fixture.random;
  for (int i = 0; i < engine_.store.database_count(); ++i) {
    engine_.store.replace(engine_.store.database(i), copy_of(*fixture.databases[static_cast<size_t>(i)]));
  }
  engine_.store.feed.note_gap();
  catch_up_with_clock();
  return true;
}

void TestMode::inject(const CommandEntry& command, Fault fault) {
  faults_.erase(&command);
  if (fault.calls_left > 0) faults_.emplace(&command, std::move(fault));
  engine_.conditions.set(Conditions::kIntercepted, !faults_.empty());
}

void TestMode::clear_faults() {
  faults_.clear();
  engine_.conditions.set(Conditions::kIntercepted, false);
}

std::optional<std::string> TestMode::intercept(const Context& ctx) {
  auto found = faults_.find(&ctx.command);
  if (found == faults_.end()) found = faults_.find(ctx.command.parent);
  if (found == faults_.end() || ctx.resumed) return std::nullopt;
  const auto [command, fault] = *found;
  inject(*command, {fault.calls_left - 1, fault.error});
  if (!fault.error) engine_.kill(ctx.session);
  return fault.error.value_or("ERR the connection was dropped by TEST DROP");
}

}  // namespace perigee
