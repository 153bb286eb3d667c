#include "io/text_file.hpp"

#include <cerrno>
#include <string_view>
#include <system_error>

#include "base/message.hpp"
#include "sunder/errors.hpp"

namespace sunder::io {
namespace {

/// A block and its entries stay in a core's own cache.
constexpr unsigned block_bytes = 1U << 17;

}  // namespace

TextFile::TextFile(const std::filesystem::path& path)
    : name_(path.string()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) {
    if (errno == ENOMEM) throw std::bad_alloc();
    throw InputError(message("cannot read ", name_, ": ", std::generic_category().message(errno)));
  }
  std::error_code no_size;
  const auto size = std::filesystem::file_size(path, no_size);
  if (!no_size) size_ = static_cast<std::int64_t>(size);
  meter_ = Meter(static_cast<double>(size_));
}

bool TextFile::append_to(std::string& block) {
  meter_.throw_if_stopped();
  const std::size_t filled = block.size();
  block.resize(filled + block_bytes);
  const int count = gzread(file_.get(), block.data() + filled, block_bytes);
  if (count <= 0) {
    int status = Z_OK;
    const char* reason = gzerror(file_.get(), &status);  // It starts with the file's name.
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_ERRNO) throw InputError(message("cannot read ", reason));
    if (status != Z_OK) damage_ = std::string_view(reason).substr(name_.size() + 2);
    block.resize(filled);
    return false;
  }
  block.resize(filled + count);
  if (size_ > 0) {
    const std::int64_t offset = gzoffset(file_.get());
    meter_.add(static_cast<double>(offset - metered_));
    metered_ = offset;
  }
  return true;
}

bool TextFile::read(std::string& block) {
  block = unfinished_;
  unfinished_.clear();
  while (block.size() <= longest_line) {
    const std::size_t searched = block.empty() ? 0 : block.size() - 1;
    if (!append_to(block)) break;
    std::string_view fresh = std::string_view(block).substr(searched);
    if (fresh.ends_with('\r')) fresh.remove_suffix(1);
    if (const std::size_t end = fresh.find_last_of("\r\n"); end != std::string_view::npos) {
      unfinished_.assign(block, searched + end + 1);
      block.resize(searched + end + 1);
      return true;
    }
  }
  if (block.empty() || !damage_.empty()) return false;
  ended_inside_line_ = !block.ends_with('\r');
  block += '\n';
  return true;
}

}  // namespace sunder::io
