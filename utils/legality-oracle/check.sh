#!/bin/sh
# Compares rllc's legality tables with LLVM 22's (Debian: llvm-22-dev). See `check.sh --help`.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
config=${LLVM_CONFIG:-llvm-config-22}
oracle=$here/../../target/llvm-legality
mkdir -p "$(dirname "$oracle")"

if [ ! -x "$oracle" ] || [ -n "$(find "$here/oracle.cpp" -newer "$oracle")" ]; then
  # shellcheck disable=SC2046
  "${CXX:-clang++-22}" $("$config" --cxxflags) -O1 "$here/oracle.cpp" -o "$oracle" \
    $("$config" --ldflags --libs)
fi
exec cargo run --quiet --manifest-path "$here/Cargo.toml" -- --oracle "$oracle" "$@"
