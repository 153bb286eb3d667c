/// Every allocation of reading and writing a file fails in turn.
#include <optional>
#include <sstream>

#include "faults/allocations.hpp"
#include "faults/malloc.hpp"
#include "io/scratch.hpp"

namespace sunder::test {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t count_of(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

TEST_P(Allocations, OfLoading) {
  std::stringstream saved;
  factor(a.view(), options).save(saved);
  const LoadOptions where{.device = device, .allocator = options.allocator};
  in_turn([&] {
    std::optional<Loaded> loaded;
    insist([&] { loaded.emplace(load(saved.seekg(0), where)); });
    return bits_of(std::get<Factor<double>>(loaded.value()));
  });
}

TEST_P(Allocations, OfSaving) {
  const Factor<double> f = factor(a.view(), options);
  std::stringstream expected;
  f.save(expected);
  in_turn([&] {
    // The stream has its room already.
    std::stringstream saved(std::string(expected.view().size(), ' '));
    insist([&] { f.save(saved.seekp(0)); });
    return Bits(saved.view().begin(), saved.view().end());
  });
}

class FileAllocations : public Scratch, public InTurn {
 protected:
  FileAllocations() : InTurn(no_card_) { heap_grants_malloc = true; }
  ~FileAllocations() override { heap_grants_malloc = false; }

  /// No failure leaves a descriptor open.
  void TearDown() override {
    EXPECT_EQ(count_of("/proc/self/fd"), descriptors_);
    Scratch::TearDown();
  }

  /// A failure leaves the file that was there, and no other.
  void write_in_turn(const fs::path& path, const std::function<void()>& write) {
    in_turn([&] {
      std::ofstream(path) << "old";
      if (fails(write)) {
        EXPECT_EQ(contents(path), "old");
        EXPECT_EQ(count_of(folder), 1);
        write();
      }
      const std::string written = contents(path);
      fs::remove(path);
      return Bits(written.begin(), written.end());
    });
  }

 private:
  Ledger no_card_;
  std::ptrdiff_t descriptors_ = count_of("/proc/self/fd");
};

TEST_F(FileAllocations, OfEachFormat) {
  const std::vector<std::string> texts = {
      "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 4\n1 1 4\n2 1 1\n2 2 5\n3 3 "
      "6\n",
      "%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4\n",
      "0 0 1.5\n1 0 2\n1 1 1.0D+03\n",
      "title\n4 1 1 1 1\nRUA 2 2 3 0\n(3I2) (3I2) (3F4.1) (2F4.1)\nF 1\n 1 3 4\n 1 2 2\n"
      " 1.0 2.0 3.0\n 4.0 5.0\n"};
  for (const fs::path& path : {folder / "a.mtx", folder / "a.mtx.gz"}) {
    for (const std::string& text : texts) {
      SCOPED_TRACE(text);
      write_text(path, text);
      in_turn([&] {
        SparseMatrix<double> sparse;
        DenseMatrix<double> dense;
        SparsePattern pattern;
        insist([&] {
          MatrixFile read(path);
          dense = read.dense<double>();
          pattern = read.pattern();
          sparse = std::move(read).sparse<double>();
        });
        Bits bits = sparse.values;
        bits.insert(bits.end(), dense.values.begin(), dense.values.end());
        bits.insert(bits.end(), pattern.row_indices.begin(), pattern.row_indices.end());
        return bits;
      });
    }
  }
}

TEST_F(FileAllocations, OfRowsAndIndices) {
  const fs::path path = file("3 1\n2 4\n");
  in_turn([&] {
    DenseMatrix<double> rows;
    std::vector<std::int64_t> indices;
    insist([&] {
      rows = read_dense<double>(path);
      indices = read_indices(path);
    });
    rows.values.insert(rows.values.end(), indices.begin(), indices.end());
    return rows.values;
  });
}

TEST_F(FileAllocations, OfAFileThatThreadsRead) {
  std::string text;
  for (int k = 1; k <= 8000; ++k)
    text += std::to_string(k) + " 1 2.5" + std::string(100, '0') + '\n';
  const fs::path path = file(text);
  in_turn([&] {
    SparseMatrix<double> matrix;
    insist([&] { matrix = read_sparse<double>(path); });
    return Bits(matrix.pattern.row_indices.begin(), matrix.pattern.row_indices.end());
  });
}

TEST_F(FileAllocations, OfWriting) {
  const SparseMatrix<double> sparse{{2, 2, {1, 2}, {1, 2}}, {0.1, 0.2}};
  const DenseMatrix<double> dense{2, 1, {0.1, 0.2}};
  for (const fs::path& path : {folder / "a.mtx", folder / "a.mtx.gz"}) {
    write_in_turn(path, [&] { write_matrix(path, sparse); });
    write_in_turn(path, [&] { write_matrix(path, dense); });
    write_in_turn(path, [&] { write_text(path, "text"); });
  }
}

TEST_F(FileAllocations, OfSavingAndLoadingByName) {
  const Sparse<double> a(dominant(path(4), {}));
  const Factor<double> f = factor(a.view(), {.device = Device::cpu()});
  const fs::path name = folder / "f.sunder";
  write_in_turn(name, [&] { f.analysis().save(name); });
  write_in_turn(name, [&] { f.save(name); });
  f.save(name);
  in_turn([&] {
    double logdet = 0;
    insist([&] { logdet = std::get<Factor<double>>(load(name)).logdet(); });
    return Bits{logdet};
  });
}

}  // namespace
}  // namespace sunder::test
