#include "replication/replica/stream_applier.h"

#include "base/scoped.h"
#include "engine/admission.h"

namespace perigee::replication {
namespace {

[[noreturn]] void fail_to_apply(Argv argv, std::string_view reason) {
  constexpr size_t kLongestShown = 100;
  throw StreamFault(concat("cannot apply ", quote(argv[0].substr(0, kLongestShown)),
                           argv.size() > 1 ? " " + quote(argv[1].substr(0, kLongestShown)) : "", ": ", reason));
}

}  // namespace

StreamApplier::StreamApplier(Node& node, Link& link)
    : node_(node),
      session_(node.engine, link, Session::Role::kPrimary),
      multi_(node.engine.commands.find("multi")),
      exec_(node.engine.commands.find("exec")),
      replconf_(node.engine.commands.find("replconf")) {
  if (node.history.stream_db >= node.engine.store.database_count())
    throw StreamFault(concat("the stream is in database ", node.history.stream_db, ", beyond `databases`"));
  session_.db = node.history.stream_db;
  static_cast<Command&>(transaction_runner_) = {
      .name = "exec", .arity = 1, .flags = exec_->flags, .run = run_transaction};
  transaction_runner_.id = exec_->id;
  transaction_runner_.owner = this;
}

void StreamApplier::apply(Buffer& input) {
  Executor& executor = node_.engine.executor;
  executor.begin_batch();
  while (parse_batch(input.view())) {
    executor.prefetch(session_, requests_);
    Unit applied{};
    const ScopeExit record([&] {
      node_.history.backlog.append(input.view().substr(0, applied.input_end));
      input.consume(applied.input_end);
    });
    for (const Unit& unit : units_) {
      run_unit(std::span(requests_).subspan(applied.requests_end, unit.requests_end - applied.requests_end));
      node_.history.stream_db = session_.db;
      applied = unit;
    }
  }
}

// False if it is incomplete. The request's words are the last of words_, and move when that grows.
bool StreamApplier::parse_request(std::string_view input, size_t& at, Request& request) {
  const size_t first = words_.size();
  const auto [status, size] = parser_.parse(input.substr(at), {.longest_bulk = INT32_MAX}, words_);
  if (status == RequestParser::Status::kMalformed && units_.empty()) throw StreamFault(parser_.error());
  if (status != RequestParser::Status::kComplete) return false;
  at += size;
  const Argv argv = Argv(words_).subspan(first);
  request = {argv.empty() ? nullptr : node_.engine.commands.resolve(argv), argv};
  return true;
}

// So that a long transaction is parsed twice in all, rather than once for each read.
bool StreamApplier::find_end_of_unit(std::string_view input) {
  for (Request request{}; request.command != exec_; words_.clear()) {
    if (!parse_request(input, searched_, request)) return false;
  }
  searched_ = 0;
  return true;
}

// False if there is no whole unit.
bool StreamApplier::parse_batch(std::string_view input) {
  constexpr size_t kBatch = 32;
  words_.clear();
  requests_.clear();
  units_.clear();
  parser_.release_words();
  if (searched_ != 0 && !find_end_of_unit(input)) return false;

  size_t at = 0;
  bool is_open = false;
  for (Request request{}; (is_open || requests_.size() < kBatch) && parse_request(input, at, request);) {
    if (!request.argv.empty()) requests_.push_back(request);
    is_open = request.command == multi_ || (is_open && request.command != exec_);
    if (!is_open) units_.push_back({requests_.size(), at});
  }
  if (units_.empty()) {
    searched_ = at;
    return false;
  }
  parser_.restart();
  Argv rest = words_;
  for (Request& request : requests_) {
    request.argv = rest.first(request.argv.size());
    rest = rest.subspan(request.argv.size());
  }
  return true;
}

void StreamApplier::check(const Request& request) const {
  const auto [command, argv] = request;
  if (!CommandTable::is_known(command, argv) || !command->accepts(argv.size()))
    fail_to_apply(argv, malformed_command_error(command, argv));
  if (command->is(kAdmin | kNotQueued | kRunsScript)) fail_to_apply(argv, "it has no place in a stream of changes");
}

void StreamApplier::run_unit(std::span<const Request> unit) {
  if (unit.empty()) return;
  if (unit[0].command == replconf_) {
    was_asked_ = true;
    return;
  }
  if (unit[0].command == multi_) {
    transaction_ = unit.subspan(1, unit.size() - 2);
    for (const Request& request : transaction_) check(request);
    node_.engine.executor.submit(session_, Request{&transaction_runner_, unit.back().argv});
  } else {
    running_ = unit.data();
    check(unit[0]);
    node_.engine.executor.submit(session_, unit[0]);
  }
  Buffer& reply = session_.reply.buffer();
  if (reply.view().starts_with('-')) fail_to_apply(running_->argv, reply.view().substr(1, reply.view().find('\r') - 1));
  reply.clear();
}

// Leaves the last command's reply.
void StreamApplier::run_transaction(Context& ctx, Args /*args*/) {
  auto& self = ctx.owner<StreamApplier>();
  Store& store = ctx.store();
  store.begin();
  for (const Request& request : self.transaction_) {
    self.running_ = &request;
    ctx.reply.rewind(0);
    Context call{ctx.engine,   ctx.session,         store.database(ctx.session.db), ctx.reply, *request.command,
                 request.argv, Origin::kTransaction};
    ctx.engine.executor.call(call, request.command->flags);
    if (call.failed) return store.rollback();
  }
  store.commit();
}

}  // namespace perigee::replication
