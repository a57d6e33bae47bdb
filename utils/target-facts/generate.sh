#!/bin/sh
# Regenerates every *.facts file from LLVM 22's libraries (Debian: llvm-22-dev).
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
config=${LLVM_CONFIG:-llvm-config-22}
generator=$root/target/target-facts
mkdir -p "$root/target"

# Static libraries, because the shared one hides the table of AMDGPU operand names.
# shellcheck disable=SC2046
"${CXX:-clang++-22}" $("$config" --cxxflags) -fno-access-control -fuse-ld=lld \
  "$here/target-facts.cpp" -o "$generator" $("$config" --ldflags) \
  $("$config" --link-static --libs aarch64codegen riscvcodegen amdgpucodegen) \
  -l:libz.so.1 -l:libzstd.so.1 -l:libxml2.so.2 -Wl,--gc-sections

"$generator" generic >"$root/crates/facts/generic.facts"
for target in aarch64 riscv amdgpu; do
  "$generator" $target >"$root/targets/$target/facts/$target.facts"
done
