# Shared by the scripts: sourced, never run.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=${XDG_CACHE_HOME:-$HOME/.cache}/perigee

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "needs root or sudo to run: $*"
  fi
}

update_package_lists() {
  [[ -n ${package_lists_updated:-} ]] || as_root apt-get update -qq >&2
  package_lists_updated=yes
}

# Installs those of the named Debian packages that are missing. Name none that starts a service.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian: assuming that the equivalents of these packages are installed: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o Dpkg::Use-Pty=0 "${missing[@]}" >&2 </dev/null
}

install_build_packages() {
  install_packages g++ cmake ninja-build ccache libasio-dev liblua5.1-0-dev libssl-dev libfmt-dev libspdlog-dev \
    libxxhash-dev libfast-float-dev liblzf-dev libmimalloc-dev libgtest-dev
}

# build PRESET [TARGET...]. Its output goes to standard error, which leaves standard output to the server.
build() {
  local preset=$1
  shift
  [[ -f $root/build/$preset/build.ninja ]] || cmake -S "$root" --preset "$preset" >&2
  ninja -C "$root/build/$preset" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" >&2
}

# The Python of install-tools.sh has a current redis-py; Debian's is enough for everything else.
python() {
  local interpreter=$tools/python/bin/python3
  [[ -x $interpreter ]] || interpreter=/usr/bin/python3
  "$interpreter" "$@"
}
