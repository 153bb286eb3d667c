/// Any contents under a right checksum are either refused with an `InputError`, or give an analysis
/// or a factor whose calls return or throw an `Error`, and that can be saved and loaded again.
#include <zlib.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <random>
#include <sstream>

#include "sunder/io.hpp"
#include "sunder/sunder.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

namespace {

using namespace sunder;

constexpr std::size_t frame_bytes = 32;

template <class T>
T get(const void* at) {
  T value;
  std::memcpy(&value, at, sizeof(T));
  return value;
}

template <class T>
void put(void* at, T value) {
  std::memcpy(at, &value, sizeof(T));
}

std::string with_right_tail(std::string bytes) {
  if (bytes.size() < frame_bytes) return bytes;
  const std::size_t tail = bytes.size() - 16;
  put<std::uint64_t>(&bytes[tail], bytes.size());
  put<std::uint64_t>(&bytes[tail + 8], crc32_z(0, reinterpret_cast<Bytef*>(bytes.data()), tail));
  return bytes;
}

Loaded load_bytes(const std::string& bytes) {
  std::istringstream input(bytes);
  return load(input, {.device = Device::cpu(), .threads = 1});
}

template <class Call>
void attempt(const Call& call) {
  try {
    call();
  } catch (const Error&) {
    // The numbers of a forged factor may be anything.
  }
}

template <class Saved>
void load_again(const Saved& saved) {
  std::ostringstream output;
  saved.save(output);
  load_bytes(output.str());
}

template <class Scalar>
std::vector<Scalar> values_for(const Analysis& analysis) {
  const StoredPattern pattern = analysis.pattern();
  const auto& indices =
      pattern.format == Format::csr ? pattern.column_indices : pattern.row_indices;
  return std::vector<Scalar>(indices.size(), 1);
}

/// Solves, and makes the other calls of which `choice` is the turn.
template <class Scalar>
void use(Factor<Scalar>& f, unsigned choice) {
  const std::int64_t n = f.analysis().pattern().n;
  const std::int64_t columns = choice / 8 % 4 == 0 ? 9 : 1;
  const DenseMatrix<Scalar> b{n, columns, std::vector<Scalar>(n * columns, 1)};
  DenseMatrix<Scalar> x = b;
  std::vector<Scalar> values = values_for<Scalar>(f.analysis());
  std::vector<Scalar> diagonal(n);
  const auto solve = [&] { f.solve(b.view(), x.view(), {.trans = Trans(choice % 3)}); };
  attempt(solve);
  switch (choice % 8) {
    case 0:
      load_again(f);
      break;
    case 1:
      attempt([&] { f.solve_L(b.view(), x.view()); });
      attempt([&] { f.solve_D(b.view(), x.view()); });
      attempt([&] { f.solve_U(b.view(), x.view()); });
      attempt([&] { f.sample(b.view(), x.view()); });
      break;
    case 2:
      attempt([&] { f.selected_inverse(values); });
      attempt([&] { f.inverse_diagonal(diagonal); });
      break;
    case 3:
      for (const Part part : {Part::L, Part::D, Part::U}) attempt([&] { (void)f.matrix(part); });
      attempt([&] { (void)f.slogdet(); });
      attempt([&] { f.diagonal(diagonal); });
      break;
    case 4:
      attempt([&] { (void)f.condition(); });
      attempt([&] {
        const std::int64_t nullity = n - f.report().rank.value_or(n);
        DenseMatrix<Scalar> z{n, nullity, std::vector<Scalar>(n * nullity)};
        f.null_space(z.view());
      });
      break;
    case 5: {
      const SparseMatrix<Scalar> w{{n, 1, {1, static_cast<int>(n)}, {1, 1}}, {1, 2}};
      attempt([&] { f.update(w.view()); });
      attempt([&] { f.downdate(w.view()); });
      attempt(solve);
      break;
    }
    default:
      attempt([&] { f.refactor(values, choice % 2 * 100); });
      attempt(solve);
  }
}

void use(const Analysis& analysis, unsigned choice) {
  if (choice % 8 == 0) load_again(analysis);
  std::optional<Factor<double>> f;
  attempt([&] { f.emplace(analysis, values_for<double>(analysis), choice / 32 % 2 * 100); });
  if (f) use(*f, choice);
}

/// Takes the first small number from `at` for the count of an array, and adds or drops an element.
std::size_t resize_array(std::uint8_t* data, std::size_t size, std::size_t capacity, std::size_t at,
                         std::size_t element_bytes, bool grow) {
  for (; at + frame_bytes <= size; at += 4) {
    const auto count = get<std::uint64_t>(data + at);
    if (count >= (size - at - 16) / element_bytes || (count == 0 && !grow)) continue;
    if (grow && size + element_bytes > capacity) break;
    std::uint8_t* end = data + at + 8 + count * element_bytes;
    std::memmove(grow ? end + element_bytes : end - element_bytes, end, data + size - end);
    put(data + at, grow ? count + 1 : count - 1);
    return grow ? size + element_bytes : size - element_bytes;
  }
  return size;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes = with_right_tail({reinterpret_cast<const char*>(data), size});
  std::optional<Loaded> loaded;
  try {
    loaded = load_bytes(bytes);
  } catch (const InputError&) {
    return 0;
  }
  const auto choice = static_cast<unsigned>(get<std::uint64_t>(&bytes[size - 8]));
  std::visit([&](auto& saved) { use(saved, choice); }, *loaded);
  return 0;
}

/// A file is mostly arrays of small integers. Bytes that are put in or left out at random shift all
/// that follows, and the parser stops there; these changes keep the rest in place.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t capacity, unsigned seed) {
  std::minstd_rand random(seed);
  if (size <= frame_bytes + 8 || random() % 8 == 0) return LLVMFuzzerMutate(data, size, capacity);
  const std::size_t at = 16 + random() % ((size - frame_bytes) / 4) * 4;
  const auto word = get<std::uint32_t>(data + at);
  using Limits = std::numeric_limits<double>;
  const std::array reals = {0.0,
                            -1.0,
                            1e-40,
                            1e40,
                            Limits::max(),
                            Limits::denorm_min(),
                            Limits::infinity(),
                            Limits::quiet_NaN()};
  const std::array words = {0, 1, 2, -1, 1100, -1100, 1'000'000, -1'000'000, INT32_MAX, INT32_MIN};
  switch (random() % 7) {
    case 0:
    case 1:
      put<std::uint32_t>(data + at, word + random() % 5 - 2);
      break;
    case 2:
      put(data + at, words[random() % words.size()]);
      break;
    case 3:
      put(data + at, reals[random() % reals.size()]);
      break;
    case 4: {
      std::uint8_t* other = data + at + 4 + random() % 3 * 4;
      put(data + at, get<std::uint32_t>(other));
      put(other, word);
      break;
    }
    case 5: {
      const std::size_t element_bytes = 4 << random() % 2;
      return resize_array(data, size, capacity, at, element_bytes, random() % 2 == 0);
    }
    default:
      LLVMFuzzerMutate(data + at, 8, 8);
  }
  return size;
}
