#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <utility>

#include "base/message.hpp"
#include "sunder/errors.hpp"

namespace sunder::io {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

/// The descriptor of standard output or error if it is open on this file, and otherwise -1.
int standard_stream_on(const fs::path& path) {
  struct stat named = {};
  if (stat(path.c_str(), &named) != 0) return -1;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat open = {};
    if (fstat(descriptor, &open) == 0 && open.st_dev == named.st_dev &&
        open.st_ino == named.st_ino) {
      return descriptor;
    }
  }
  return -1;
}

std::error_code write_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const std::error_code error =
      descriptor < 0 || fsync(descriptor) != 0 ? last_error() : std::error_code();
  if (descriptor >= 0) close(descriptor);
  return error;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path, bool compressed)
    : name_(path.string()), destination_(path) {
  // The letters are zlib's: T for no compression, x to refuse a file that exists.
  std::string mode = compressed ? "wbe" : "wbeT";
  if (const int stream = standard_stream_on(path); stream >= 0) {
    file_ = gzdopen(dup(stream), mode.c_str());
    if (file_ == nullptr) fail(last_error());
    return;
  }
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) fail(error);
  if (fs::is_regular_file(status)) {
    destination_ = fs::canonical(path, error);  // A link stays a link.
    if (error) fail(error);
    if (access(destination_.c_str(), W_OK) != 0) fail(last_error());
  }
  if (fs::is_regular_file(status) || !fs::exists(status)) {
    temporary_ = destination_.parent_path() / message(".sunder-", std::random_device{}(), ".tmp");
    mode += 'x';
  }
  file_ = gzopen((temporary_.empty() ? destination_ : temporary_).c_str(), mode.c_str());
  if (file_ == nullptr) fail(last_error());
  // Some file systems have no permissions to keep.
  if (fs::is_regular_file(status)) fs::permissions(temporary_, status.permissions(), error);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) gzclose(file_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void OutputFile::write(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) fail(last_error());
}

void OutputFile::commit(const std::function<void()>& before_replacing) {
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) fail(last_error());
  // Otherwise a crash of the machine could keep the new name and lose the contents.
  std::error_code error = temporary_.empty() ? std::error_code() : write_to_disk(temporary_);
  if (error) fail(error);
  if (before_replacing) before_replacing();
  if (temporary_.empty()) return;
  fs::rename(temporary_, destination_, error);
  if (error) fail(error);
  temporary_.clear();
}

void OutputFile::fail(std::error_code reason) const {
  if (reason == std::errc::not_enough_memory) throw std::bad_alloc();
  throw InputError(message("cannot write ", name_, ": ", reason.message()));
}

}  // namespace sunder::io
