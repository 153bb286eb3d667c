/// Copies of large arrays between pageable host memory and the device. The driver stages such a
/// copy on one thread; these use all the threads of the current arena. Both wait for the stream.
#pragma once

#include "base/index.hpp"
#include "sunder/device.hpp"

namespace sunder::cuda {

void send(void* device, const void* host, Offset bytes, Stream stream);
void receive(void* host, const void* device, Offset bytes, Stream stream);

}  // namespace sunder::cuda
