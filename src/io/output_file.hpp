/// A file that appears whole or not at all.
#pragma once

#include <zlib.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace sunder::io {

/// What is written goes to a temporary file beside the destination, which `commit` renames into its
/// place. A destination that is no regular file, such as a pipe, is written directly, and so is the
/// one that standard output or error is redirected to.
class OutputFile {
 public:
  OutputFile(const std::filesystem::path& path, bool compressed);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  /// `before_replacing` is as in `WriteOptions`.
  void commit(const std::function<void()>& before_replacing = {});

 private:
  [[noreturn]] void fail(std::error_code reason) const;

  std::string name_;
  std::filesystem::path destination_;
  /// Empty when there is none to remove.
  std::filesystem::path temporary_;
  gzFile file_ = nullptr;
};

}  // namespace sunder::io
