#!/usr/bin/env bash
# Installs the servers that Perigee is compared with, and the tools and libraries that the tests and the lint use.
# Programs go under ${XDG_CACHE_HOME:-~/.cache}/perigee, one folder each. Needs micromamba, and Node.js 20 with npm.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

# from_conda_forge FOLDER SPEC...
from_conda_forge() {
  local prefix=$tools/$1
  shift
  [[ $(cat "$prefix/.specs" 2>/dev/null) != "$*" ]] || return 0
  command -v micromamba >/dev/null || fail "needs micromamba to install $*"
  echo "Installing $*" >&2
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2 || fail "could not install $*"
  echo "$*" >"$prefix/.specs"
}

# from_debian FOLDER PACKAGE...: unpacks the packages, because installing them would start their services.
from_debian() {
  local prefix=$tools/$1 work archive
  shift
  [[ $(cat "$prefix/.specs" 2>/dev/null) != "$*" ]] || return 0
  echo "Unpacking $*" >&2
  update_package_lists
  work=$(mktemp -d "$tools/unpack.XXXXXX")
  (cd "$work" && apt-get download -qq "$@")
  for archive in "$work"/*.deb; do dpkg-deb --extract "$archive" "$work/files"; done
  rm -rf "$prefix"
  mv "$work/files/usr" "$prefix"
  [[ ! -d $work/files/etc ]] || mv "$work/files/etc" "$prefix"
  echo "$*" >"$prefix/.specs"
  rm -r "$work"
}

# from_npm FOLDER: installs the packages that FOLDER/package.json pins.
from_npm() {
  command -v npm >/dev/null || fail "needs Node.js 20 and npm"
  (cd "$1" && { npm ls --depth 0 &>/dev/null || npm install --no-package-lock --ignore-scripts --loglevel error >&2; })
}

mkdir -p "$tools"
from_conda_forge redis redis-server=8.8.0
from_conda_forge valkey valkey-server=9.1.0
from_conda_forge python python=3.11 pytest=9 redis-py=7.4.0 ruff=0.16.9 mypy=2.3.0

# The libraries that the unpacked programs link.
install_packages libatomic1 libjemalloc2 liblzf1 libssl3 libsystemd0 libyaml-0-2
install_packages iproute2
from_debian redis7 redis-server redis-tools
from_debian nutcracker nutcracker
from_debian exporter prometheus-redis-exporter

from_npm "$root/tests/clients"
