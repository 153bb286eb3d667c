/// Sorting for lists that are short or consist of a few monotone runs, as a row of a matrix does
/// after an ordering has moved its indices in blocks.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "base/buffer.hpp"
#include "base/index.hpp"

namespace sunder {

/// Sorts distinct values.
inline void sort_runs(std::span<Index> values, Buffer<Index>& scratch) {
  constexpr std::size_t short_list = 24;
  constexpr std::size_t most_runs = 6;
  if (values.size() <= short_list) {
    for (std::size_t i = 1; i < values.size(); ++i) {
      const Index value = values[i];
      std::size_t place = i;
      for (; place > 0 && values[place - 1] > value; --place) values[place] = values[place - 1];
      values[place] = value;
    }
    return;
  }

  std::array<std::span<Index>::iterator, most_runs> run_end;
  std::size_t runs = 0;
  for (auto begin = values.begin(); begin != values.end(); begin = run_end[runs++]) {
    if (runs == most_runs) {
      std::sort(values.begin(), values.end());
      return;
    }
    run_end[runs] = std::is_sorted_until(begin, values.end());
    if (run_end[runs] == begin + 1) {
      run_end[runs] = std::is_sorted_until(begin, values.end(), std::greater());
      std::reverse(begin, run_end[runs]);
    }
  }
  for (std::size_t run = 1; run < runs; ++run) {
    const auto middle = run_end[run - 1];
    if (middle[-1] < middle[0]) continue;
    scratch.resize(run_end[run] - values.begin());
    std::merge(values.begin(), middle, middle, run_end[run], scratch.begin());
    std::copy(scratch.begin(), scratch.end(), values.begin());
  }
}

}  // namespace sunder
