#include "base/glob.h"
#include "commands/server/server_commands.h"
#include "engine/pubsub.h"
#include "engine/session.h"

namespace perigee {
namespace {

constexpr PubSub::Kind kByChannel = PubSub::Kind::kChannel;
constexpr PubSub::Kind kByPattern = PubSub::Kind::kPattern;
constexpr PubSub::Kind kByShard = PubSub::Kind::kShard;

// Each channel gets a confirmation of its own, which bears the command's name. Shard channels are counted apart.
void confirm_subscription(Context& ctx, PubSub::Kind kind, std::optional<std::string_view> name) {
  const auto count = [&](PubSub::Kind of) { return ctx.engine.pubsub().subscriptions(ctx.session, of).size(); };
  ctx.reply.push(3);
  ctx.reply.bulk(ctx.command.name);
  ctx.reply.bulk_or_null(name);
  ctx.reply.integer(static_cast<int64_t>(kind == kByShard ? count(kByShard) : count(kByChannel) + count(kByPattern)));
}

template <PubSub::Kind kKind>
void subscribe(Context& ctx, Args args) {
  if (kKind == kByShard && ctx.origin != Origin::kClient)
    fail("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
  for (const auto name : args.rest()) {
    ctx.engine.pubsub().subscribe(ctx.session, kKind, name);
    confirm_subscription(ctx, kKind, name);
  }
}

template <PubSub::Kind kKind>
void unsubscribe(Context& ctx, Args args) {
  PubSub& pubsub = ctx.engine.pubsub();
  const auto leave = [&](std::string_view name) {
    pubsub.unsubscribe(ctx.session, kKind, name);
    confirm_subscription(ctx, kKind, name);
  };
  for (const auto name : args.rest()) leave(name);
  if (!args.done()) return;
  const StringSet all = pubsub.subscriptions(ctx.session, kKind);
  for (const std::string& name : all) leave(name);
  if (all.empty()) confirm_subscription(ctx, kKind, std::nullopt);
}

template <PubSub::Kind kKind>
void publish(Context& ctx, Args args) {
  const auto channel = args.next();
  Store& store = ctx.store();
  const size_t receivers = ctx.engine.pubsub().count_receivers(kKind, channel);
  if (receivers != 0 || ctx.engine.pubsub().tap)
    store.events.push(
        {kKind == kByShard ? Event::Kind::kShardMessage : Event::Kind::kMessage, 0, channel, args.next()});
  // Replicas have subscribers of their own, but a message is not data for the log.
  store.feed.append(ctx.db.index(), ctx.argv,
                    static_cast<ChangeFeed::Targets>(store.feed.targets & ChangeFeed::kReplicas));
  ctx.reply.integer(static_cast<int64_t>(receivers));
}

template <PubSub::Kind kKind>
void pubsub_channels(Context& ctx, Args args) {
  if (args.remaining() > 1) fail_subcommand_syntax(ctx);
  std::vector<std::string_view> names;
  for (const auto& [name, audience] : ctx.engine.pubsub().subscribers(kKind)) {
    if (args.done() || glob_matches(args.peek(), name)) names.emplace_back(name);
  }
  ctx.reply.bulks(names);
}

template <PubSub::Kind kKind>
void pubsub_numsub(Context& ctx, Args args) {
  const auto& audiences = ctx.engine.pubsub().subscribers(kKind);
  ctx.reply.array(2 * args.remaining());
  for (const auto name : args.rest()) {
    const auto found = audiences.find(name);
    ctx.reply.field(name, static_cast<int64_t>(found != audiences.end() ? found->second.size() : 0));
  }
}

void pubsub_numpat(Context& ctx, Args /*args*/) {
  ctx.reply.integer(static_cast<int64_t>(ctx.engine.pubsub().subscribers(kByPattern).size()));
}

constexpr CommandFlags kSubscriptionFlags = kPubSub | kOwnConnection | kWhileSubscribed;
constexpr CommandFlags kPublishFlags = kPubSub | kAnyTime | kFast | kMayReplicate;

constexpr Command kPubSubCommands[] = {
    {.name = "subscribe",
     .arity = -2,
     .flags = kSubscriptionFlags | kDenyOom,
     .run = subscribe<kByChannel>,
     .syntax = "channel [channel ...]",
     .summary = "Receive the messages of channels."},
    {.name = "psubscribe",
     .arity = -2,
     .flags = kSubscriptionFlags | kDenyOom,
     .run = subscribe<kByPattern>,
     .syntax = "pattern [pattern ...]",
     .summary = "Receive the messages of every channel that matches."},
    {.name = "ssubscribe",
     .arity = -2,
     .flags = kSubscriptionFlags | kDenyOom,
     .keys = {keys_from(1, kNamesChannel)},
     .run = subscribe<kByShard>,
     .syntax = "shardchannel [shardchannel ...]",
     .summary = "Receive the messages of shard channels."},
    {.name = "unsubscribe",
     .arity = -1,
     .flags = kSubscriptionFlags,
     .run = unsubscribe<kByChannel>,
     .syntax = "[channel [channel ...]]",
     .summary = "Leave these channels, or all."},
    {.name = "punsubscribe",
     .arity = -1,
     .flags = kSubscriptionFlags,
     .run = unsubscribe<kByPattern>,
     .syntax = "[pattern [pattern ...]]",
     .summary = "Leave these patterns, or all."},
    {.name = "sunsubscribe",
     .arity = -1,
     .flags = kSubscriptionFlags,
     .keys = {keys_from(1, kNamesChannel)},
     .run = unsubscribe<kByShard>,
     .syntax = "[shardchannel [shardchannel ...]]",
     .summary = "Leave these shard channels, or all."},
    {.name = "publish",
     .arity = 3,
     .flags = kPublishFlags,
     .run = publish<kByChannel>,
     .syntax = "channel message",
     .summary = "Send a message to a channel's subscribers."},
    {.name = "spublish",
     .arity = 3,
     .flags = kPublishFlags,
     .keys = {key_at(1, kNamesChannel)},
     .run = publish<kByShard>,
     .syntax = "shardchannel message",
     .summary = "Send a message to a shard channel's subscribers."},
    {.name = "pubsub", .arity = -2, .summary = "Inspect subscriptions."},
    {.name = "pubsub|channels",
     .arity = -2,
     .flags = kPubSub | kAnyTime,
     .run = pubsub_channels<kByChannel>,
     .syntax = "[pattern]",
     .summary = "List the channels that have subscribers."},
    {.name = "pubsub|shardchannels",
     .arity = -2,
     .flags = kPubSub | kAnyTime,
     .run = pubsub_channels<kByShard>,
     .syntax = "[pattern]",
     .summary = "List the shard channels that have subscribers."},
    {.name = "pubsub|numsub",
     .arity = -2,
     .flags = kPubSub | kAnyTime,
     .run = pubsub_numsub<kByChannel>,
     .syntax = "[channel [channel ...]]",
     .summary = "Count the subscribers of channels."},
    {.name = "pubsub|shardnumsub",
     .arity = -2,
     .flags = kPubSub | kAnyTime,
     .run = pubsub_numsub<kByShard>,
     .syntax = "[shardchannel [shardchannel ...]]",
     .summary = "Count the subscribers of shard channels."},
    {.name = "pubsub|numpat",
     .arity = 2,
     .flags = kPubSub | kAnyTime,
     .run = pubsub_numpat,
     .summary = "Count the patterns that have subscribers."},
};

}  // namespace

void add_pubsub_commands(CommandTable& table) { table.add(Group::kPubSub, kPubSubCommands); }

}  // namespace perigee
