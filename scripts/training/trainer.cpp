// Sends workload.txt to a server over a socket, so that the compiler learns which paths are busy: trainer FOLDER

#include <asio/ip/tcp.hpp>
#include <asio/write.hpp>
#include <filesystem>
#include <iostream>

#include "base/numbers.h"
#include "base/random.h"
#include "base/text.h"
#include "engine/text_file.h"
#include "perigee/server.h"
#include "resp/encode.h"
#include "resp/response_parser.h"

namespace perigee {
namespace {

class Trainer {
 public:
  explicit Trainer(uint16_t port) {
    socket_.connect({asio::ip::address_v4::loopback(), port});
    socket_.set_option(asio::ip::tcp::no_delay(true));
  }

  void play(std::string_view line) {
    std::vector<std::string> words = split_words(line).value();
    const uint64_t times = parse_unsigned(words.at(0)).value();
    const uint64_t range = parse_unsigned(words.at(1)).value();
    words.erase(words.begin(), words.begin() + 2);
    for (std::string& word : words) {
      if (word == "$") word = last_reply_;
      if (word.starts_with('<')) word = read_text_file(word.substr(1));
    }
    for (uint64_t left = times; left > 0;) {
      const uint64_t depth = std::min(left, uint64_t{1} << random_.below(7));
      exchange(words, range, depth);
      left -= depth;
    }
  }

 private:
  void exchange(const std::vector<std::string>& pattern, uint64_t range, uint64_t depth) {
    Buffer requests;
    for (uint64_t i = 0; i < depth; ++i) {
      const NumberText number = integer_text(random_.below(range));
      std::vector<std::string> words = pattern;
      for (std::string& word : words) {
        if (const size_t at = word.find('%'); at < kLongestNumberedWord) word.replace(at, 1, number.view());
      }
      resp::append_command(requests, std::vector<std::string_view>(words.begin(), words.end()));
    }
    asio::write(socket_, asio::buffer(requests.view()));
    for (uint64_t i = 0; i < depth; ++i) receive();
  }

  void receive() {
    while (true) {
      std::string_view unread = input_.view();
      if (const auto reply = take_response(unread)) {
        if (reply->is_error()) throw std::runtime_error(reply->text);
        last_reply_ = reply->text;
        return input_.consume(input_.size() - unread.size());
      }
      constexpr size_t kReadSize = size_t{64} * 1024;
      char* const room = input_.prepare(kReadSize);
      input_.commit(room + socket_.read_some(asio::buffer(room, kReadSize)));
    }
  }

  // Further in, it is part of a script.
  static constexpr size_t kLongestNumberedWord = 40;

  asio::io_context io_;
  asio::ip::tcp::socket socket_{io_};
  Random random_{1};
  Buffer input_;
  std::string last_reply_;
};

}  // namespace
}  // namespace perigee

int main(int /*count*/, char** arguments) {
  const auto data = std::filesystem::absolute("data");
  std::filesystem::remove_all(data);
  std::filesystem::create_directory(data);
  std::filesystem::current_path(arguments[1]);
  const perigee::Server server(
      {"--test-mode", "no", "--bind", "127.0.0.1", "--dir", data, "--save", "", "--enable-debug-command", "yes"});
  perigee::Trainer trainer(server.port());
  const std::string workload = perigee::read_text_file("workload.txt");
  for (const std::string_view line : perigee::split(workload, '\n')) {
    try {
      if (!line.empty() && line[0] != '#') trainer.play(line);
    } catch (const std::exception& error) {
      std::cerr << "workload.txt: " << line << ": " << error.what() << "\n";
      return 1;
    }
  }
}
