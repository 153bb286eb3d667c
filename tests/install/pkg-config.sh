#!/usr/bin/env bash
# Installs, moves the installed tree, and builds and runs program.c with what pkg-config says.
#
#     pkg-config.sh CMAKE BUILD_FOLDER SCRATCH_FOLDER LIBDIR COMPILER [FLAGS...]
set -euxo pipefail
cmake=$1 build=$2 scratch=$3 libdir=$4
shift 4

"$cmake" --install "$build" --prefix "$scratch/first"
mv "$scratch/first" "$scratch/moved"
export PKG_CONFIG_PATH=$scratch/moved/$libdir/pkgconfig
# pkg-config escapes the spaces in a path, and xargs undoes that.
pkg-config --cflags --libs sunder |
  xargs "$@" -std=c99 -Wall -Wextra -Wpedantic -Werror "$(dirname "$0")/program.c" -o "$scratch/program"
LD_LIBRARY_PATH=$scratch/moved/$libdir "$scratch/program" "$(pkg-config --modversion sunder)"
