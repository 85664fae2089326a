#include "engine/local_client.h"

#include "engine/engine.h"
#include "resp/response_parser.h"

namespace perigee {

void LocalClient::send(Argv argv) {
  if (argv.empty() || !session_.takes_commands()) return;
  engine_.executor.begin_batch();
  engine_.executor.submit(session_, argv);
}

std::optional<Response> LocalClient::receive() {
  Buffer& output = session_.reply.buffer();
  std::string_view unread = output.view();
  auto response = take_response(unread);
  output.consume(output.size() - unread.size());
  return response;
}

void LocalClient::wake() { engine_.host.request_turn(); }

}  // namespace perigee
