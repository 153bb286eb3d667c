/// The `Algebra` of the host.
#pragma once

#include <memory>

namespace sunder {
class Algebra;
}

namespace sunder::cpu {

/// 0 threads asks for all that the process may use.
std::shared_ptr<const Algebra> make_algebra(int threads);

}  // namespace sunder::cpu
