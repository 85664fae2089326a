#!/usr/bin/env bash
# Tries the ways in which Perigee is delivered, each on a bare Debian 12 made by debootstrap. It needs root, and no
# Docker engine or registry. Each check takes minutes, so CI leaves them out: run them before a release.
#
#   scripts/check-release.sh [package] [container] [source] [fetch]
#
# package    builds the .deb, installs it and runs a script
# container  builds docker/Dockerfile with buildah and runs a script against it
# source     runs scripts/run.sh and scripts/test.sh from a clean checkout
# fetch      builds the GoogleTest example with Perigee brought in by FetchContent (on this machine)
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"
((EUID == 0)) || fail "needs root"

base=$tools/bare-debian
scratch=$(mktemp -d)
server_pid=
port=$(python -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')
trap '[[ -z $server_pid ]] || kill "$server_pid"; rm -rf --one-file-system "$scratch"' EXIT

make_base() {
  [[ ! -d $base ]] || return 0
  rm -rf "$base.partial"
  debootstrap --variant=minbase bookworm "$base.partial" >"$scratch/debootstrap.log"
  mv "$base.partial" "$base"
}

# inside ROOT COMMAND...: replaces the calling shell. The mounts are private to the command, and go with it.
inside() {
  # shellcheck disable=SC2016
  exec unshare --mount sh -c 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" &&
    exec chroot "$0" env -i PATH=/usr/sbin:/usr/bin HOME=/root "$@"' "$@"
}

cli() { redis-cli -p "$port" "$@"; }

expect() {
  local wanted=$1 got
  shift
  got=$("$@" 2>&1) || true
  [[ $got == "$wanted"* ]] || fail "$* gave '$got', not '$wanted'"
}

await_server() {
  until cli PING >/dev/null 2>&1; do
    kill -0 "$server_pid" || fail "the server did not start"
    sleep 0.2
  done
}

# expect_script COUNT: the counter's value shows whether earlier data survived.
expect_script() {
  local digest
  digest=$(cli -x SCRIPT LOAD <<<"return redis.call('INCR', KEYS[1])")
  expect "$1" cli EVALSHA "$digest" 1 counter
}

stop_server() {
  kill -TERM "$(cli INFO server | tr -d '\r' | sed -n 's/^process_id://p')"
  wait "$server_pid" || fail "the server did not stop cleanly"
  server_pid=
}

check_package() {
  local bare=$scratch/package
  install_build_packages
  install_packages dpkg-dev file
  build release perigee_server_main
  cp -a "$base" "$bare"
  cpack --config "$root/build/release/CPackConfig.cmake" -B "$scratch/deb"
  cp "$scratch"/deb/perigee_*.deb "$bare/tmp/perigee.deb"
  (inside "$bare" sh -c 'apt-get update -qq && apt-get install -y -qq /tmp/perigee.deb && test -f /lib/systemd/system/perigee.service')
  for count in 1 2; do
    inside "$bare" setpriv --reuid perigee --regid perigee --init-groups perigee /etc/perigee/perigee.conf --port "$port" &
    server_pid=$!
    await_server
    expect_script "$count"
    stop_server
  done
}

check_container() {
  install_packages buildah
  local buildah=(buildah --root "$scratch/images" --runroot "$scratch/run" --storage-driver vfs) container
  container=$("${buildah[@]}" from scratch)
  "${buildah[@]}" add --quiet "$container" "$base" /
  "${buildah[@]}" config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin "$container"
  "${buildah[@]}" commit --quiet "$container" debian:bookworm-slim
  "${buildah[@]}" bud --pull-never --isolation chroot --format docker -f "$root/docker/Dockerfile" -t perigee "$root"

  container=$("${buildah[@]}" from --pull-never perigee)
  install -d -o 999 -g 999 "$scratch/data"
  local run=("${buildah[@]}" run --isolation chroot --volume "$scratch/data:/data")
  expect 999 "${run[@]}" "$container" id -u
  for count in 1 2; do
    "${run[@]}" --env PERIGEE_PASSWORD=secret "$container" perigee-entrypoint redis-server --bind 127.0.0.1 --port "$port" &
    server_pid=$!
    await_server
    expect NOAUTH cli PING
    "${run[@]}" --env "PERIGEE_HEALTH_PORT=$port" "$container" perigee-health
    REDISCLI_AUTH=secret expect_script "$count"
    REDISCLI_AUTH=secret stop_server
  done
  if "${run[@]}" --env "PERIGEE_HEALTH_PORT=$port" "$container" perigee-health 2>/dev/null; then
    fail "a stopped server passed the health check"
  fi
}

check_source() {
  local bare=$scratch/source
  cp -a "$base" "$bare"
  git -C "$root" archive --prefix=perigee/ HEAD | tar -x -C "$bare"
  inside "$bare" /perigee/scripts/run.sh --bind 127.0.0.1 --port "$port" --dir /tmp &
  server_pid=$!
  await_server
  expect_script 1
  stop_server
  (inside "$bare" /perigee/scripts/test.sh)
}

check_fetch() {
  install_build_packages
  cp -r "$root/docs/examples/googletest" "$scratch/example"
  cmake -S "$scratch/example" -B "$scratch/example/build" -G Ninja \
    -DPERIGEE_GIT="file://$root" -DPERIGEE_GIT_TAG="$(git -C "$root" rev-parse HEAD)"
  cmake --build "$scratch/example/build" --parallel "$(nproc)"
  "$scratch/example/build/rate_limit_test"
}

(($# > 0)) || set -- package container source fetch
install_packages debootstrap redis-tools
mkdir -p "$tools"
make_base
for check in "$@"; do
  declare -F "check_$check" >/dev/null || fail "no such check: $check"
  "check_$check"
  echo "$check: passed"
done
