// The subcommands of CLIENT for client-side caching.

#include "commands/server/server_commands.h"
#include "engine/session.h"
#include "engine/tracking.h"

namespace perigee {
namespace {

// In a set where none begins another, only the two neighbours of a new prefix can overlap with it.
const std::string* find_overlap(const StringSet& prefixes, std::string_view prefix) {
  auto next = prefixes.lower_bound(prefix);
  if (next != prefixes.end() && next->starts_with(prefix)) return &*next;
  return next != prefixes.begin() && prefix.starts_with(*--next) ? &*next : nullptr;
}

StringSet checked_prefixes(Argv given, const Tracking::Tracker* current) {
  constexpr std::string_view kRule = "'. Prefixes for a single client must not overlap.";
  StringSet prefixes;
  for (const auto prefix : given) {
    if (const auto* const old = current != nullptr ? find_overlap(current->prefixes, prefix) : nullptr)
      fail("ERR Prefix '", prefix, "' overlaps with an existing prefix '", *old, kRule);
    if (const auto* const earlier = find_overlap(prefixes, prefix))
      fail("ERR Prefix '", *earlier, "' overlaps with another provided prefix '", prefix, kRule);
    prefixes.emplace(prefix);
  }
  return prefixes;
}

struct TrackingRequest {
  Tracking::Options options;
  std::vector<std::string_view> prefixes;
};

TrackingRequest parse_tracking_request(const Context& ctx, Args args) {
  TrackingRequest request;
  Tracking::Options& options = request.options;
  while (!args.done()) {
    if (args.remaining() > 1 && args.accept("REDIRECT")) {
      if (options.redirect != 0) fail("ERR A client can only redirect to a single other client");
      options.redirect = static_cast<uint64_t>(args.next_integer());
      if (ctx.engine.find_session(options.redirect) == nullptr)
        fail("ERR The client ID you want redirect to does not exist");
    } else if (args.accept("PREFIX")) {
      request.prefixes.push_back(args.next());
    } else if (args.accept("BCAST")) {
      options.broadcast = true;
    } else if (args.accept("OPTIN")) {
      options.opt_in = true;
    } else if (args.accept("OPTOUT")) {
      options.opt_out = true;
    } else if (args.accept("NOLOOP")) {
      options.no_loop = true;
    } else {
      fail(errors::kSyntax);
    }
  }
  return request;
}

void check_tracking_modes(const Tracking::Options& wanted, const Tracking::Tracker* current) {
  constexpr std::string_view kAdvice =
      " before disabling tracking for this client, and then re-enabling it with a different mode.";
  if (current != nullptr && current->broadcast != wanted.broadcast)
    fail("ERR You can't switch BCAST mode on/off", kAdvice);
  if (wanted.broadcast && (wanted.opt_in || wanted.opt_out)) fail("ERR OPTIN and OPTOUT are not compatible with BCAST");
  if (wanted.opt_in && wanted.opt_out) fail("ERR You can't specify both OPTIN mode and OPTOUT mode");
  if (current != nullptr && ((wanted.opt_in && current->opt_out) || (wanted.opt_out && current->opt_in)))
    fail("ERR You can't switch OPTIN/OPTOUT mode", kAdvice);
}

void client_tracking(Context& ctx, Args args) {
  Tracking& tracking = ctx.engine.tracking();
  const auto state = args.next();
  auto [options, prefixes] = parse_tracking_request(ctx, args);
  if (equals_ignoring_case(state, "ON")) {
    if (!options.broadcast && !prefixes.empty()) fail("ERR PREFIX option requires BCAST mode to be enabled");
    check_tracking_modes(options, tracking.find(ctx.session));
    options.prefixes = checked_prefixes(prefixes, tracking.find(ctx.session));
    tracking.enable(ctx.session, std::move(options));
  } else if (equals_ignoring_case(state, "OFF")) {
    tracking.disable(ctx.session);
  } else {
    fail(errors::kSyntax);
  }
  ctx.reply.ok();
}

void client_caching(Context& ctx, Args args) {
  Tracking::Tracker* const tracker = ctx.engine.tracking().find(ctx.session);
  if (tracker == nullptr) {
    fail("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled");
  }
  if (args.accept("YES")) {
    if (!tracker->opt_in) fail("ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.");
  } else if (args.accept("NO")) {
    if (!tracker->opt_out) fail("ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.");
  }
  args.expect_done();
  tracker->opted = true;
  ctx.reply.ok();
}

int64_t redirect_of(const Tracking::Tracker* tracker) {
  return tracker != nullptr ? static_cast<int64_t>(tracker->redirect) : -1;
}

void client_getredir(Context& ctx, Args /*args*/) {
  ctx.reply.integer(redirect_of(ctx.engine.tracking().find(ctx.session)));
}

std::vector<std::string_view> tracking_flags(const Tracking::Tracker* tracker) {
  if (tracker == nullptr) return {"off"};
  std::vector<std::string_view> flags = {"on"};
  if (tracker->broadcast) flags.emplace_back("bcast");
  if (tracker->opt_in) flags.emplace_back("optin");
  if (tracker->opt_out) flags.emplace_back("optout");
  if (tracker->opted) flags.emplace_back(tracker->opt_in ? "caching-yes" : "caching-no");
  if (tracker->no_loop) flags.emplace_back("noloop");
  if (tracker->redirect_broken) flags.emplace_back("broken_redirect");
  return flags;
}

void client_trackinginfo(Context& ctx, Args /*args*/) {
  const Tracking::Tracker* const tracker = ctx.engine.tracking().find(ctx.session);
  ctx.reply.map(3);
  ctx.reply.bulk("flags");
  ctx.reply.bulks(tracking_flags(tracker), Aggregate::kSet);
  ctx.reply.field("redirect", redirect_of(tracker));
  ctx.reply.bulk("prefixes");
  tracker != nullptr ? ctx.reply.bulks(tracker->prefixes) : ctx.reply.array(0);
}

constexpr Command kClientTrackingCommands[] = {
    {.name = "client|tracking",
     .arity = -3,
     .flags = kOwnConnection,
     .run = client_tracking,
     .syntax = "<ON | OFF> [REDIRECT client-id] [PREFIX prefix [PREFIX prefix ...]] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
     .summary = "Be told when keys that the connection has read change."},
    {.name = "client|caching",
     .arity = 3,
     .flags = kOwnConnection,
     .run = client_caching,
     .syntax = "<YES | NO>",
     .summary = "Say whether the next command's keys are tracked."},
    {.name = "client|getredir",
     .arity = 2,
     .flags = kOwnConnection,
     .run = client_getredir,
     .summary = "Get the id of the client that receives the connection's invalidations."},
    {.name = "client|trackinginfo",
     .arity = 2,
     .flags = kOwnConnection,
     .run = client_trackinginfo,
     .summary = "Describe how the connection tracks keys."},
};

}  // namespace

void add_client_tracking_commands(CommandTable& table) { table.add(Group::kConnection, kClientTrackingCommands); }

}  // namespace perigee
