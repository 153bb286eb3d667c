/// Sparse matrices with what is known of them, from closed forms or from another solver.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "sunder/factor.hpp"
#include "support/square.hpp"

namespace sunder::test {

struct Problem {
  int n = 0;
  /// Of both triangles.
  std::vector<Entry> entries = {};
  bool complex = false;
  std::optional<double> logdet = {};
  std::optional<Complex> sign = {};
  /// The count of negative eigenvalues.
  std::optional<int> negative = {};
};

/// A graph, and the eigenvalues of its Laplacian.
struct Spectrum {
  Graph graph;
  std::vector<double> eigenvalues;
};
Spectrum grid_spectrum(int x, int y = 1, int z = 1);
Spectrum clique_spectrum(int n);

/// The Laplacian plus `shift`·I, with its rows and columns turned and scaled so that it is of this
/// kind. If `shift` has few bits, every field holds the entries exactly.
Problem shifted_laplacian(const Spectrum& spectrum, double shift, Kind kind, Field field);

/// [0 I; I H], whose zero block is stored as dense blocks of `leaf` rows. In the natural order
/// these are fronts without a usable pivot, and H is their parent.
Problem under_empty_leaves(const Problem& h, int leaf);

/// A matrix of the corpus, with what its line of `index.tsv` says.
Problem from_corpus(const std::filesystem::path& corpus, const std::string& file);

/// The entries of A, Aᵀ or Aᴴ.
std::vector<Entry> applied(const Problem& problem, Trans trans);
Dense product(const std::vector<Entry>& a, const Dense& x);

}  // namespace sunder::test
