#pragma once

#include <memory>
#include <string>

#include "engine/settings.h"
#include "server/transport.h"

struct ssl_ctx_st;

namespace perigee {

// The tls-* settings, and sessions made by them. OpenSSL is not touched until load().
class Tls {
 public:
  explicit Tls(Settings& settings);

  // Reads the certificates, again if need be. Throws SettingError, and then keeps what it had.
  void load();

  // These load() if nobody has.
  TlsSession accept();
  TlsSession connect();

 private:
  enum class ClientCertificates : uint8_t { kNo, kYes, kOptional };

  struct Identity {
    std::string certificate_file;
    std::string key_file;
    std::string key_password;
  };

  using Context = std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)>;

  Context make_context(Identity& identity) const;
  void configure_server(ssl_ctx_st* context) const;

  Identity server_identity_;
  Identity client_identity_;
  std::string authority_file_;
  std::string authority_folder_;
  std::string dh_parameters_file_;
  std::string protocols_;
  std::string ciphers_;
  std::string cipher_suites_;
  ClientCertificates client_certificates_ = ClientCertificates::kYes;
  bool prefers_own_ciphers_ = false;
  bool caches_sessions_ = true;
  int64_t session_cache_size_ = 20480;
  int64_t session_cache_seconds_ = 300;

  Context server_{nullptr, nullptr};
  Context client_{nullptr, nullptr};
};

}  // namespace perigee
