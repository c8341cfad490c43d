#!/bin/bash
# Installs, moves the prefix, and builds against it from outside the tree. Then checks the package.
# Usage: install.sh SOURCE_DIR BUILD_DIR
set -euo pipefail
source=$1 build=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for component in runtime development; do
  cmake --install "$build" --prefix "$scratch/first" --component $component
done
mv first 'moved prefix'
prefix="$scratch/moved prefix"
program="$prefix/bin/hypercircle"
test "$("$program" solvers --format csv | grep -c "^\(ceres\|nlopt\),.*$prefix/")" = 2

# No installed header needs one that stays behind.
for header in $(grep -rhoP '#include "\K[^"]+' "$prefix/include" | sort -u); do
  test -f "$prefix/include/$header"
done

cp -r "$prefix"/share/doc/hypercircle/examples/{c,cpp,lambda} "$source/tests/plugins/user" .
for project in c cpp lambda user; do
  cmake -S $project -B $project/build -DCMAKE_PREFIX_PATH="$prefix"
  cmake --build $project/build
done
user/build/user

for plugin in c/build/descent.so cpp/build/conjugate.so lambda/build/lambda.so; do
  test "$(nm -D --defined-only --just-symbols $plugin)" = hypercircle_plugin
  "$program" solvers --plugin $plugin --check "$(basename $plugin .so)"
done
HYPERCIRCLE_PLUGIN_PATH=c/build:cpp/build "$program" compare --noise l2 --solver descent --solver conjugate \
  --assist full --format csv | tee compared.csv
test "$(grep -c '^\(descent\|conjugate\),' compared.csv)" = 2

cpack --config "$build/CPackConfig.cmake" -B package -D CPACK_DEBIAN_COMPRESSION_TYPE=gzip
depends=$(dpkg-deb --field package/hypercircle_*.deb Depends)
for library in libtbb libnlopt libgoogle-glog libeigen3-dev; do grep $library <<<"$depends"; done
dpkg-deb --extract package/hypercircle_*.deb root
root/usr/bin/hypercircle solvers --check nlopt
