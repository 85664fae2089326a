#include "server/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "base/text.h"

namespace perigee {
namespace {

void require_tls(bool succeeded, std::string_view action) {
  if (succeeded) return;
  const unsigned long error = ERR_peek_error();
  const char* const reason =
      ERR_SYSTEM_ERROR(error) ? std::strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
  ERR_clear_error();
  throw SettingError(concat("TLS: cannot ", action, reason != nullptr ? concat(": ", reason) : ""));
}

const char* c_str_or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

// The options that switch off every version that the list leaves out.
uint64_t excluded_tls_versions(std::string_view list) {
  constexpr std::pair<std::string_view, uint64_t> kVersions[] = {{"TLSv1", SSL_OP_NO_TLSv1},
                                                                 {"TLSv1.1", SSL_OP_NO_TLSv1_1},
                                                                 {"TLSv1.2", SSL_OP_NO_TLSv1_2},
                                                                 {"TLSv1.3", SSL_OP_NO_TLSv1_3}};
  uint64_t excluded = SSL_OP_NO_SSL_MASK;
  for (const auto name : split(list.empty() ? "TLSv1.2 TLSv1.3" : list, ' ')) {
    const auto* const known = std::find_if(std::begin(kVersions), std::end(kVersions), [&](const auto& version) {
      return equals_ignoring_case(version.first, name);
    });
    if (known == std::end(kVersions)) throw SettingError("tls-protocols takes TLSv1, TLSv1.1, TLSv1.2 and TLSv1.3");
    excluded &= ~known->second;
  }
  return excluded;
}

}  // namespace

Tls::Tls(Settings& settings) {
  const auto add = [&](std::string_view name, Binding value, std::string_view summary, uint8_t flags = 0) {
    settings.add({.name = name, .value = std::move(value), .summary = summary, .flags = flags, .apply = [this] {
                    if (server_) load();
                  }});
  };
  const auto path = [](std::string& variable) { return bind_text(variable, "path"); };
  add("tls-cert-file", path(server_identity_.certificate_file), "The server's certificate chain, as PEM.");
  add("tls-key-file", path(server_identity_.key_file), "The server's private key, as PEM.");
  add("tls-key-file-pass", bind_text(server_identity_.key_password), "The password of tls-key-file.", Setting::kSecret);
  add("tls-client-cert-file", path(client_identity_.certificate_file),
      "The certificate shown to a primary, if not tls-cert-file.");
  add("tls-client-key-file", path(client_identity_.key_file), "The private key of tls-client-cert-file.");
  add("tls-client-key-file-pass", bind_text(client_identity_.key_password), "The password of tls-client-key-file.",
      Setting::kSecret);
  add("tls-ca-cert-file", path(authority_file_),
      "The authorities that clients' and primaries' certificates must come from.");
  add("tls-ca-cert-dir", path(authority_folder_), "A folder of such authorities.");
  add("tls-auth-clients", bind_enum(client_certificates_, {"no", "yes", "optional"}),
      "Whether clients must show a certificate.");
  add("tls-dh-params-file", path(dh_parameters_file_), "Diffie-Hellman parameters, as PEM.");
  add("tls-protocols", bind_text(protocols_), "The versions allowed. Empty for TLSv1.2 and TLSv1.3.", Setting::kWords);
  add("tls-ciphers", bind_text(ciphers_), "OpenSSL's cipher list, for TLSv1.2 and below.");
  add("tls-ciphersuites", bind_text(cipher_suites_), "OpenSSL's cipher suites, for TLSv1.3.");
  add("tls-prefer-server-ciphers", bind_flag(prefers_own_ciphers_), "Choose a cipher by the server's order.");
  add("tls-session-caching", bind_flag(caches_sessions_), "Let clients resume TLS sessions.");
  add("tls-session-cache-size", bind_integer(session_cache_size_, 0, INT32_MAX), "TLS sessions kept. 0 for no limit.");
  add("tls-session-cache-timeout", bind_integer(session_cache_seconds_, 0, INT32_MAX),
      "Seconds that a TLS session is kept.");
}

Tls::Context Tls::make_context(Identity& identity) const {
  if (identity.certificate_file.empty() || identity.key_file.empty())
    throw SettingError("TLS needs tls-cert-file and tls-key-file");
  Context owner(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX* const context = owner.get();
  require_tls(context != nullptr, "start OpenSSL");
  SSL_CTX_set_options(context,
                      excluded_tls_versions(protocols_) | SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context,
                   SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
  // A record then takes one system call instead of two.
  SSL_CTX_set_read_ahead(context, 1);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);

  // Given even when empty, or OpenSSL would ask on the terminal.
  SSL_CTX_set_default_passwd_cb_userdata(context, identity.key_password.data());
  require_tls(SSL_CTX_use_certificate_chain_file(context, identity.certificate_file.c_str()) == 1,
              "load " + identity.certificate_file);
  require_tls(SSL_CTX_use_PrivateKey_file(context, identity.key_file.c_str(), SSL_FILETYPE_PEM) == 1,
              "load " + identity.key_file);
  SSL_CTX_set_default_passwd_cb_userdata(context, nullptr);

  if (!authority_file_.empty() || !authority_folder_.empty()) {
    require_tls(
        SSL_CTX_load_verify_locations(context, c_str_or_null(authority_file_), c_str_or_null(authority_folder_)) == 1,
        "load " + authority_file_ + authority_folder_);
  }
  require_tls(ciphers_.empty() || SSL_CTX_set_cipher_list(context, ciphers_.c_str()) == 1, "use tls-ciphers");
  require_tls(cipher_suites_.empty() || SSL_CTX_set_ciphersuites(context, cipher_suites_.c_str()) == 1,
              "use tls-ciphersuites");
  return owner;
}

void Tls::configure_server(SSL_CTX* context) const {
  if (client_certificates_ != ClientCertificates::kNo && authority_file_.empty() && authority_folder_.empty()) {
    throw SettingError("TLS needs tls-ca-cert-file or tls-ca-cert-dir to check clients, or else tls-auth-clients no");
  }
  constexpr int kModes[] = {SSL_VERIFY_NONE, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, SSL_VERIFY_PEER};
  SSL_CTX_set_verify(context, kModes[static_cast<size_t>(client_certificates_)], nullptr);
  if (prefers_own_ciphers_) SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE);

  constexpr unsigned char kSessionContext[] = "perigee";
  SSL_CTX_set_session_id_context(context, kSessionContext, sizeof(kSessionContext));
  SSL_CTX_set_session_cache_mode(context, caches_sessions_ ? SSL_SESS_CACHE_SERVER : SSL_SESS_CACHE_OFF);
  if (!caches_sessions_) SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
  SSL_CTX_sess_set_cache_size(context, session_cache_size_);
  SSL_CTX_set_timeout(context, session_cache_seconds_);

  if (dh_parameters_file_.empty()) {
    SSL_CTX_set_dh_auto(context, 1);
    return;
  }
  const std::unique_ptr<BIO, decltype(&BIO_free)> file(BIO_new_file(dh_parameters_file_.c_str(), "r"), BIO_free);
  EVP_PKEY* const parameters = file ? PEM_read_bio_Parameters(file.get(), nullptr) : nullptr;
  const bool taken = parameters != nullptr && SSL_CTX_set0_tmp_dh_pkey(context, parameters) == 1;
  if (!taken) EVP_PKEY_free(parameters);
  require_tls(taken, "load " + dh_parameters_file_);
}

void Tls::load() {
  Context server = make_context(server_identity_);
  configure_server(server.get());
  client_ = make_context(client_identity_.certificate_file.empty() ? server_identity_ : client_identity_);
  server_ = std::move(server);
}

TlsSession Tls::accept() {
  if (!server_) load();
  TlsSession session(SSL_new(server_.get()));
  require_tls(session != nullptr, "begin a session");
  SSL_set_accept_state(session.get());
  return session;
}

TlsSession Tls::connect() {
  if (!client_) load();
  TlsSession session(SSL_new(client_.get()));
  require_tls(session != nullptr, "begin a session");
  SSL_set_connect_state(session.get());
  return session;
}

}  // namespace perigee
