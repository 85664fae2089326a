#!/usr/bin/env bash
# Installs what is missing, builds the optimised server and starts it. Arguments go to the server.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

install_build_packages
build release perigee_server_main
exec "$root/build/release/perigee" "$@"
