#include "script/workbench/testing/test_runner.h"

#include "script/workbench/testing/test_file.h"

namespace perigee::script {

TestRunner::TestRunner(TestOptions options, EngineFactory make_engine)
    : options_(std::move(options)), server_(std::make_unique<TestServer>(options_, std::move(make_engine))) {}

TestRunner::~TestRunner() = default;

void TestRunner::run_file(const std::string& path, FunctionRef<void(TestResult)> report) {
  std::optional<TestFile> file;
  const auto load = [&] {
    TestResult loading = file.emplace(*server_, path, options_.timeout_ms).load();
    if (loading.outcome == TestResult::Outcome::kPassed) return true;
    report(std::move(loading));
    return false;
  };
  if (!load()) return;
  const std::string filter = to_lower(options_.filter);
  for (size_t index = 0; index < file->tests().size(); ++index) {
    if (to_lower(file->tests()[index].name).find(filter) == std::string::npos) continue;
    report(file->run(index));
    if (file->is_spent() && !load()) return;
  }
}

std::map<std::string, LineHits> TestRunner::coverage() const {
  std::map<std::string, LineHits> files;
  for (const Subject& subject : server_->subjects()) {
    if (!subject.hits.empty()) files.emplace(subject.path, subject.hits);
  }
  return files;
}

}  // namespace perigee::script
