#include "sunder/device.hpp"

#include <charconv>

#include "base/message.hpp"
#include "engine/gpu.hpp"
#include "sunder/errors.hpp"

namespace sunder {

Device parse_device(std::string_view name) {
  if (name == "auto") return {};
  if (name == "cpu") return Device::cpu();
  if (name == "cuda") return Device::cuda();
  constexpr std::string_view prefix = "cuda:";
  if (name.starts_with(prefix)) {
    const char* const end = name.data() + name.size();
    int index = -1;
    const auto [stop, error] = std::from_chars(name.data() + prefix.size(), end, index);
    if (error == std::errc{} && stop == end && index >= 0) return Device::cuda(index);
  }
  throw InputError(message("unknown device \"", name, "\": use auto, cpu, cuda or cuda:N"));
}

std::string to_string(Device device) {
  if (device.type == Device::Type::automatic) return "auto";
  if (device.type == Device::Type::cpu) return "cpu";
  return device.index < 0 ? "cuda" : message("cuda:", device.index);
}

int cuda_device_count() { return engine::gpu::device_count(); }

}  // namespace sunder
