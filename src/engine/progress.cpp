#include "sunder/progress.hpp"

#include <utility>

#include "base/meter.hpp"

namespace sunder {

Watch::Watch(Progress& progress) : outer_(std::exchange(watched_progress, &progress)) {}

Watch::~Watch() { watched_progress = outer_; }

}  // namespace sunder
