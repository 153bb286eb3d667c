/// The kernels with the vectors and tiles of AVX-512, but built from narrower instructions, so that
/// their index arithmetic is tested on processors without it.
#pragma once

#include "cpu/kernels.hpp"

namespace sunder::test {

template <class Scalar>
const cpu::Kernels<Scalar>& wide_kernels();

}  // namespace sunder::test
