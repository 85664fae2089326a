#include "script/workbench/testing/test_server.h"

#include <algorithm>

#include "engine/blocking.h"
#include "engine/engine.h"
#include "engine/pubsub.h"

namespace perigee::script {

TestServer::TestServer(const TestOptions& test_options, EngineFactory make_engine)
    : options(test_options), make_engine_(std::move(make_engine)) {}

TestServer::~TestServer() = default;

Scripting& TestServer::scripting() const { return static_cast<Scripting&>(*engine_->scripts); }

void TestServer::start_engine() {
  engine_ = make_engine_();
  engine_->log.level = LogLevel::kNothing;
  engine_->identity.embedded = engine_->identity.test_mode = true;
  engine_->pubsub().tap = [this](std::string_view channel, std::string_view message) {
    record.messages.emplace_back(channel, message);
  };
  engine_->start();
}

void TestServer::reset(int64_t deadline_ms) {
  client_.reset();
  if (std::exchange(needs_new_engine_, false)) start_engine();
  client_.emplace(*engine_);
  engine_->stopwatch.calibrate();
  deadline_ms_ = deadline_ms;
  scripting().restore_libraries({}, ScriptCatalog::Policy::kFlush);
  call(as_argv({"TEST", "RESET"}));
  call(as_argv({"TEST", "FREEZE", integer_text(kStartMs)}));
  call(as_argv({"TEST", "SEED", integer_text(options.seed)}));
  record = {};
}

Response TestServer::call(Argv argv) {
  const CommandEntry* const command = engine_->commands.resolve(argv);
  const bool administers = command != nullptr && command->is(kAdmin) && !command->name.starts_with("test|");
  needs_new_engine_ |= administers;

  // The margin keeps a test from mistaking its own time-out for an error that it expected.
  constexpr int64_t kMarginMs = 50;
  const int64_t left_ms = std::max<int64_t>(deadline_ms_ - monotonic_ms(), 0) + kMarginMs;
  int64_t& limit_ms = scripting().settings.time_limit_ms;
  std::optional<ScopedValue<int64_t>> capped;
  if (!administers && (limit_ms == 0 || limit_ms > left_ms)) capped.emplace(limit_ms, left_ms);

  client_->send(argv);
  if (client_->session().is(Session::kBlocked)) engine_->blocking().time_out(client_->session());
  engine_->end_turn();
  const ScopeExit drop_the_rest([this] { client_->session().reply.buffer().clear(); });
  std::optional<Response> reply = client_->receive();
  if (!reply) throw std::runtime_error(concat("the server gave no reply to ", quote(argv[0])));
  return std::move(*reply);
}

Subject& TestServer::subject(const std::string& path, std::string source) {
  const auto found = std::find_if(subjects_.begin(), subjects_.end(),
                                  [&](const Subject& known) { return known.path == path && known.source == source; });
  return found != subjects_.end() ? *found : subjects_.emplace_back(record, path, std::move(source));
}

Script& TestServer::load_script(Subject& subject) {
  try {
    Script& script = scripting().scripts.add(subject.source, true, nullptr);
    script.observer = &subject;
    return script;
  } catch (const CommandError& error) {
    throw std::runtime_error(concat(subject.path, " does not load: ", subject.in_terms_of_file(error.text())));
  }
}

const Library& TestServer::load_library(Subject& subject) {
  LibrarySet& libraries = scripting().functions;
  const ScopedValue observed(libraries.body_observer, &subject);
  const ScopedValue not_a_run(record.run, {});
  const Response name = call(as_argv({"FUNCTION", "LOAD", "REPLACE", subject.source}));
  const auto loaded = libraries.all().find(name.text);
  if (name.type != Response::Type::kString || loaded == libraries.all().end()) {
    throw std::runtime_error(concat(subject.path, " does not load: ", subject.in_terms_of_file(name.text)));
  }
  for (const Function& function : loaded->second.functions)
    libraries.find(function.name)->function->observer = &subject;
  return loaded->second;
}

Response TestServer::run(Subject& subject, std::optional<std::string_view> function, Argv words) {
  const LibrarySet::Entry* const entry = function ? scripting().functions.find(*function) : nullptr;
  if (function && entry == nullptr)
    throw std::runtime_error(concat("the library ", subject.path, " is no longer loaded"));
  const Program& program = function ? static_cast<Program&>(*entry->function) : load_script(subject);
  std::vector<std::string_view> argv = {function ? "FCALL" : "EVALSHA", program.id};
  argv.insert(argv.end(), words.begin(), words.end());
  record.run = {};
  Response reply = call(argv);
  if (reply.is_error() && record.run.subject != nullptr) {
    record.run.error = reply.text;
    record.run.traceback = subject.in_terms_of_file(program.stats.last_traceback);
  }
  return reply;
}

}  // namespace perigee::script
