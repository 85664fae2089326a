#!/usr/bin/env bash
# Builds one fuzz target with libFuzzer, ASan and UBSan, and runs it: fuzz.sh TARGET SECONDS [libFuzzer flags].
# An input that fails is saved under build/fuzz/findings/. Once it is fixed, keep it in tests/fuzz/inputs/TARGET/.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"
cd "$root"

targets=$(cd tests/fuzz/inputs && echo *)
[[ $# -ge 2 && " $targets " == *" $1 "* && $2 =~ ^[1-9][0-9]*$ ]] ||
  fail "expected TARGET SECONDS, where TARGET is one of: $targets"
target=$1
seconds=$2
shift 2

install_build_packages
install_packages clang-14 libclang-rt-14-dev
[[ -f build/fuzz/build.ninja ]] ||
  cmake -S . -B build/fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++-14 -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
    -DCMAKE_CXX_FLAGS="-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all" \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DPERIGEE_MIMALLOC=OFF -DPERIGEE_BUILD_FUZZERS=ON >&2
build fuzz "fuzz_$target"

# New inputs go to the first folder, so the kept ones are only read.
mkdir -p "build/fuzz/corpus/$target" build/fuzz/findings
exec "build/fuzz/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -max_len=1024 -timeout=25 -print_final_stats=1 \
  -artifact_prefix="build/fuzz/findings/$target-" "$@" "build/fuzz/corpus/$target" "tests/fuzz/inputs/$target"
