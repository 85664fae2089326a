#!/usr/bin/env bash
# Runs every static check, or only those named: scripts/lint.sh [format layers shell python javascript lua docs tidy]
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"
cd "$root"

# on_files 'COMMAND...' PATHSPEC...: runs the command on the tracked files that match, if there are any.
on_files() {
  local command
  read -ra command <<<"$1"
  shift
  git ls-files -z -- "$@" | xargs -0 --no-run-if-empty "${command[@]}"
}

check_format() {
  on_files 'clang-format --dry-run --Werror' '*.cpp' '*.h'
}

check_layers() {
  python scripts/checks/layers.py
}

check_shell() {
  on_files 'shellcheck --external-sources --source-path=SCRIPTDIR' '*.sh' .ci/run 'docker/perigee-*' \
    scripts/package/{postinst,prerm}
}

check_python() {
  on_files 'ruff check --quiet' '*.py' &&
    on_files 'ruff format --diff --quiet' '*.py' &&
    on_files 'mypy --no-error-summary' 'scripts/*.py'
}

check_javascript() {
  on_files 'eslint --config .eslint.config.mjs --max-warnings 0' '*.js' '*.mjs'
}

check_lua() {
  on_files 'luacheck --quiet --no-color' '*.lua'
}

check_docs() {
  local page
  build release perigee_server_main || return
  for page in commands settings; do
    if ! build/release/perigee docs "$page" | diff -u "docs/$page.md" -; then
      echo "Regenerate it: build/release/perigee docs $page > docs/$page.md"
      return 1
    fi
  done
}

check_tidy() {
  cmake --preset release >/dev/null && python scripts/checks/tidy.py build/release
}

scripts/install-tools.sh
install_build_packages
install_packages git clang-format clang-tidy shellcheck lua-check
PATH=$PATH:$root/tests/clients/node_modules/.bin
PATH=$tools/python/bin:$PATH

(($# > 0)) || set -- format layers shell python javascript lua docs tidy
failed=()
for check in "$@"; do
  declare -F "check_$check" >/dev/null || fail "no such check: $check"
  echo "lint: $check"
  "check_$check" || failed+=("$check")
done
((${#failed[@]} == 0)) || fail "failed: ${failed[*]}"
