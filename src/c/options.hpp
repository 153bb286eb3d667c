/// The options behind a C handle.
#pragma once

#include "sunder/options.hpp"
#include "sunder/sunder.h"

namespace sunder::c {

/// The defaults, for null.
const Options& options_of(const sunder_options* options);

}  // namespace sunder::c
