#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Those that need a peer or a client library are skipped until
# scripts/install-tools.sh has installed it.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"
cd "$root"

install_build_packages
install_packages python3-pytest python3-redis openssl
build release

export PERIGEE_BINARY=$root/build/release/perigee
build/release/perigee_tests --gtest_brief=1
python -m pytest --quiet
