/// Random choices that are the same with every standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <random>

#include "support/matrices.hpp"

namespace sunder::test::property {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  int below(int bound) { return static_cast<int>(engine_() % bound); }
  /// Both ends included.
  int between(int least, int most) { return least + below(most - least + 1); }
  bool percent(int chance) { return below(100) < chance; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }
  /// Each part in [−1, 1).
  Complex number(Field field) { return field.nearest({uniform(), uniform()}); }
  /// 1 or −1, and in a complex field also i or −i.
  Complex unit(Field field) {
    const double sign = percent(50) ? 1 : -1;
    return field.complex && percent(50) ? Complex(0, sign) : sign;
  }

 private:
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-52 - 1; }

  std::mt19937_64 engine_;
};

}  // namespace sunder::test::property
