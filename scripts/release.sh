#!/usr/bin/env bash
# Builds the manylinux_2_28 wheels of the last commit into dist/, and solves a system with each.
# The compilers come from conda-forge, through micromamba.
#
#     [PYTHONS="3.12"] [CMAKE_ARGS=...] scripts/release.sh [12] [13]
set -euo pipefail
cd "$(dirname "$0")/.."
(($# > 0)) || set -- 12 13
# The wheel for 3.12 serves every later Python too.
pythons=${PYTHONS:-3.10 3.11 3.12}
work=$(realpath -m "${BUILD:-build}/release")
platform=manylinux_2_28_x86_64

declare -A toolkit=([12]=12.8 [13]=13.0)
declare -A cublas=([12]='nvidia-cublas-cu12' [13]='nvidia-cublas>=13,<14')

# environment FOLDER PACKAGE...
environment() {
  [[ -d $1 ]] || micromamba create --quiet --yes --override-channels -c conda-forge -p "$@"
}

for cuda in "$@"; do
  name=sunder-cu$cuda
  tools=$work/cu$cuda
  # Later builds of oneTBB need a newer libstdc++ than manylinux_2_28 has.
  environment "$tools" "cuda-version=${toolkit[$cuda]:?is not 12 or 13}" cuda-nvcc \
    cuda-cudart-static libcublas-dev gxx_linux-64=12 sysroot_linux-64=2.28 tbb-devel=2021.7 zlib \
    cmake ninja patchelf auditwheel

  source=$work/$name
  mkdir -p "$source"
  find "$source" -mindepth 1 -maxdepth 1 ! -name build -exec rm -r {} +
  git archive HEAD | tar -x -C "$source"
  sed -i -e "s/^name = \"sunder\"/name = \"$name\"/" \
    -e "s/^dependencies = \[/&\"${cublas[$cuda]}\", /" "$source/pyproject.toml"

  for python in $pythons; do
    environment "$work/python$python" "python=$python" pip
    (
      export PATH=$tools/bin:$PATH
      export CC=x86_64-conda-linux-gnu-gcc CXX=x86_64-conda-linux-gnu-g++
      export CUDAHOSTCXX=$tools/bin/$CXX LDFLAGS=-static-libstdc++
      export CMAKE_ARGS="-DSUNDER_CUDA=ON -DSUNDER_BUNDLE_TBB=OFF -DCMAKE_PREFIX_PATH=$tools
        -DCUDAToolkit_ROOT=$tools ${CMAKE_ARGS:-}"
      rm -rf "$source/raw" "$source/repaired"
      "$work/python$python/bin/pip" wheel --no-deps -C build-dir=build -w "$source/raw" "$source"
      LD_LIBRARY_PATH=$tools/lib auditwheel repair --plat $platform --only-plat \
        -w "$source/repaired" "$source"/raw/*.whl
    )

    "$work/python$python/bin/python" -m venv --clear "$work/trial"
    "$work/trial/bin/pip" install --quiet "$source"/repaired/*.whl
    "$work/trial/bin/python" -I -c 'import doctest, sunder; exit(doctest.testmod(sunder).failed)'
    mkdir -p dist
    mv --verbose "$source"/repaired/*.whl dist
  done
done
