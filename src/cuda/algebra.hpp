/// The `Algebra` of a GPU. Nothing here needs the CUDA headers.
#pragma once

#include <memory>

#include "sunder/device.hpp"

namespace sunder {
class Algebra;
}

namespace sunder::cuda {

/// `allocator` may be null.
std::shared_ptr<const Algebra> make_algebra(int device, std::shared_ptr<Allocator> allocator);

}  // namespace sunder::cuda
