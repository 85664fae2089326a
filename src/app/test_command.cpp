#include "app/test_command.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>

#include "app/test_console.h"
#include "app/test_reports.h"
#include "engine/local_client.h"
#include "server/core.h"

namespace perigee {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTestUsage = R"(Usage: perigee test [option ...] [file or folder ...]

Runs tests of Lua scripts and functions. In a folder, by default the current one, they are the files named *_test.lua.

  --filter <text>   Run only the tests with this in their name, in any case.
  --verbose         List every test, with what it printed.
  --coverage        Show the lines of each script that no test ran.
  --lcov <file>     Write that coverage in lcov's format.
  --junit <file>    Write the results as JUnit XML.
  --timeout <ms>    Fail a test that takes longer. Default: 5000
  --seed <integer>  Seed math.random, SPOP and the like. Default: 0
)";

struct TestRequest {
  script::TestOptions options;
  std::vector<std::string> paths;
  std::string lcov_path;
  std::string junit_path;
  bool is_verbose = false;
  bool shows_coverage = false;
  bool wants_help = false;
};

void set_test_option(TestRequest& request, std::string_view name, FunctionRef<std::string()> value) {
  const auto number = [&](int64_t least) {
    const auto parsed = parse_integer(value());
    if (parsed && *parsed >= least && *parsed <= INT32_MAX) return *parsed;
    throw std::runtime_error(concat(name, " takes a whole number from ", least, " to ", INT32_MAX));
  };
  if (name == "--filter") {
    request.options.filter = value();
  } else if (name == "--lcov") {
    request.lcov_path = value();
  } else if (name == "--junit") {
    request.junit_path = value();
  } else if (name == "--timeout") {
    request.options.timeout_ms = number(1);
  } else if (name == "--seed") {
    request.options.seed = number(0);
  } else {
    throw std::runtime_error(
        concat("test has no option ", quote(name), " that takes a value: see perigee test --help"));
  }
}

TestRequest read_test_request(std::span<const std::string> arguments) {
  TestRequest request;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string& word = *next++;
    const size_t equals = word.find('=');
    if (!word.starts_with('-')) {
      request.paths.push_back(word);
    } else if (word == "--verbose" || word == "-v") {
      request.is_verbose = true;
    } else if (word == "--coverage") {
      request.shows_coverage = true;
    } else if (word == "--help" || word == "-h") {
      request.wants_help = true;
    } else {
      set_test_option(request, word.substr(0, equals), [&] {
        if (equals != std::string::npos) return word.substr(equals + 1);
        if (next == arguments.end()) throw std::runtime_error(word + " needs a value");
        return *next++;
      });
    }
  }
  if (request.paths.empty()) request.paths.emplace_back(".");
  request.options.measures_coverage = request.shows_coverage || !request.lcov_path.empty();
  return request;
}

std::set<fs::path> test_files_under(const fs::path& folder) {
  std::set<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied), end; entry != end;
       ++entry) {
    const std::string name = to_lower(entry->path().filename().string());
    if (name.starts_with('.') || name == "node_modules") {
      entry.disable_recursion_pending();
    } else if (name.ends_with("_test.lua") && !entry->is_directory()) {
      files.insert(entry->path());
    }
  }
  return files;
}

// Each once, in the order given.
std::vector<std::string> find_test_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    if (!fs::exists(path)) throw std::runtime_error(as_report_text(path) + ": no such file or folder");
    for (const fs::path& file : fs::is_directory(path) ? test_files_under(path) : std::set<fs::path>{path}) {
      if (seen.insert(fs::weakly_canonical(file)).second) files.push_back(file.lexically_normal().string());
    }
  }
  return files;
}

std::shared_ptr<Engine> make_test_engine() {
  struct Parts {
    IdleHost host;
    Core core{host};
  };
  const auto parts = std::make_shared<Parts>();
  return {parts, &parts->core.engine()};
}

void write_report(const std::string& path, const std::string& text) {
  if (const fs::path folder = fs::path(path).parent_path(); !folder.empty()) fs::create_directories(folder);
  if (!(std::ofstream(path) << text << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + as_report_text(path));
  }
}

}  // namespace

int run_test_command(std::span<const std::string> arguments) {
  const TestRequest request = read_test_request(arguments);
  if (request.wants_help) return std::fputs(kTestUsage, stdout) >= 0 ? 0 : 1;

  const int64_t start_us = monotonic_us();
  const TestConsole console(request.is_verbose);
  script::TestRunner runner(request.options, make_test_engine);
  std::vector<FileResults> files;
  TestTally total;
  for (const std::string& path : find_test_files(request.paths)) {
    FileResults& file = files.emplace_back(FileResults{path});
    runner.run_file(path, [&](script::TestResult result) {
      console.show_test(result);
      total.add(result);
      file.tally.add(result);
      file.tests.push_back(std::move(result));
    });
    file.tests.empty() ? files.pop_back() : console.show_file(file);
  }
  if (request.shows_coverage) console.show_coverage(runner.coverage());
  console.show_total(total, monotonic_us() - start_us);
  if (!request.junit_path.empty()) write_report(request.junit_path, junit_report(files, total));
  if (!request.lcov_path.empty()) write_report(request.lcov_path, lcov_report(runner.coverage()));

  if (total.passed + total.failed != 0) return total.failed == 0 ? 0 : 1;
  if (total.skipped != 0) throw std::runtime_error("no test ran: all are skipped");
  throw std::runtime_error(request.options.filter.empty()
                               ? "no test was found: test files are named *_test.lua"
                               : concat("no test was found with ", quote(request.options.filter), " in its name"));
}

}  // namespace perigee
