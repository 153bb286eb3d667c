/// Checks on what a call throws.
#pragma once

#include <gtest/gtest.h>

#include <exception>
#include <string_view>

/// `statement` throws an `Exception` whose message contains `words`.
#define EXPECT_FAILURE(statement, Exception, words) \
  EXPECT_TRUE(::sunder::test::throws<Exception>([&] { statement; }, words))

namespace sunder::test {

template <class Exception, class Call>
testing::AssertionResult throws(const Call& call, std::string_view words) {
  try {
    call();
  } catch (const std::exception& error) {
    if (dynamic_cast<const Exception*>(&error) == nullptr) {
      return testing::AssertionFailure() << "an exception of another type: " << error.what();
    }
    if (std::string_view(error.what()).find(words) == std::string_view::npos) {
      return testing::AssertionFailure() << "another message: " << error.what();
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace sunder::test
