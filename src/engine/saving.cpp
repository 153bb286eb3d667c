/// The outermost layer of saving and loading: files and streams, and what they hold.
#include "engine/saving.hpp"

#include <cerrno>
#include <fstream>

#include "engine/call.hpp"
#include "engine/inside.hpp"
#include "engine/saved_analysis.hpp"
#include "io/output_file.hpp"

namespace sunder {
namespace engine {
namespace {

void write_through(io::RecordWriter::Sink sink, const WriteContents& write) {
  io::RecordWriter file(std::move(sink));
  write(file);
  file.finish();
}

WriteContents contents_of(const Analysis& analysis) {
  return [&analyzed = Inside::analyzed(analysis)](io::RecordWriter& file) {
    write_analysis(file, analyzed);
    write_enum(file, Saved::analysis);
  };
}

Loaded read_contents(io::RecordReader& file, const LoadOptions& options, Stream stream) {
  const Analysis analysis = Inside::analysis(read_analysis(file, options, stream));
  if (read_enum(file, Saved::factor, "what follows the analysis") == Saved::analysis) {
    return analysis;
  }
  const auto fill = [&](auto& factor) {
    try {
      factor.load(file, stream);
    } catch (const NumericalError& error) {
      // A factorization that failed is never saved.
      file.require(false, message("the numbers of the factor (", error.what(), ")"));
    }
  };
  return for_scalar(read_scalar(file), [&]<class Scalar>(Scalar) -> Loaded {
    return Inside::factor<Scalar>(analysis, fill);
  });
}

Loaded load_from(std::istream& input, std::string name, const LoadOptions& options, Stream stream) {
  io::RecordReader file(input, std::move(name));
  Loaded loaded = read_contents(file, options, stream);
  file.require(file.bytes_left() == 0, "the length of its contents");
  return loaded;
}

}  // namespace

void save(const std::filesystem::path& path, const WriteContents& write) {
  reporting_memory("saving", [&] {
    io::OutputFile file(path, false);
    write_through([&](std::string_view bytes) { file.write(bytes); }, write);
    file.commit();
  });
}

void save(std::ostream& output, const WriteContents& write) {
  const auto sink = [&](std::string_view bytes) {
    if (!output.write(bytes.data(), std::ssize(bytes))) throw InputError("cannot write the stream");
  };
  reporting_memory("saving", [&] { write_through(sink, write); });
}

}  // namespace engine

void Analysis::save(const std::filesystem::path& path) const {
  engine::save(path, engine::contents_of(*this));
}

void Analysis::save(std::ostream& output) const {
  engine::save(output, engine::contents_of(*this));
}

Loaded load(const std::filesystem::path& path, const LoadOptions& options, Stream stream) {
  return reporting_memory("loading", [&] {
    std::ifstream input(path, std::ios::binary);
    if (input.peek(); input.fail()) {
      if (errno == ENOMEM) throw std::bad_alloc();
      throw InputError(
          message("cannot read ", path.string(), ": ", std::generic_category().message(errno)));
    }
    input.clear();
    return engine::load_from(input, path.string(), options, stream);
  });
}

Loaded load(std::istream& input, const LoadOptions& options, Stream stream) {
  return reporting_memory(
      "loading", [&] { return engine::load_from(input, "the saved data", options, stream); });
}

}  // namespace sunder
