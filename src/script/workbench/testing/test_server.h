#pragma once

#include <list>
#include <optional>

#include "engine/local_client.h"
#include "script/scripting.h"
#include "script/workbench/testing/subject.h"

namespace perigee::script {

// The server that tests talk to. Its functions throw std::runtime_error with a message for the test's author.
class TestServer {
 public:
  static constexpr UnixMs kStartMs = 1'700'000'000'000;

  TestServer(const TestOptions& options, EngineFactory make_engine);
  ~TestServer();

  const TestOptions& options;
  TestRecord record;

  // No data or libraries, a new client, the clock frozen at kStartMs and chance seeded. Scripts are stopped soon after
  // the deadline, which is on the monotonic clock.
  void reset(int64_t deadline_ms);

  // A command that would block times out at once.
  Response call(Argv argv);

  // The same one for the same path and source.
  Subject& subject(const std::string& path, std::string source);
  const std::list<Subject>& subjects() const { return subjects_; }
  Script& load_script(Subject& subject);
  const Library& load_library(Subject& subject);
  // `words` begin with the number of keys. Without a function's name, the subject is a script.
  Response run(Subject& subject, std::optional<std::string_view> function, Argv words);

 private:
  void start_engine();
  Scripting& scripting() const;

  EngineFactory make_engine_;
  std::list<Subject> subjects_;
  std::shared_ptr<Engine> engine_;
  std::optional<LocalClient> client_;
  // Undoing a change to settings, users and the like takes a new engine, which is too slow to make for every test.
  bool needs_new_engine_ = true;
  int64_t deadline_ms_ = 0;
};

}  // namespace perigee::script
