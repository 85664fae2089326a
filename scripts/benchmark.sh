#!/usr/bin/env bash
# Builds the optimised server and compares it with Redis and Valkey. See --help.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

"$root/scripts/install-tools.sh"
install_packages openssl
if [[ -z ${PERIGEE_BINARY:-} ]]; then
  install_build_packages
  build release perigee_server_main
fi
PYTHONPATH=$root/scripts python -m benchmark "$@"
