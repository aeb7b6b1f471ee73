#pragma once

#include <ceed/backend.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <deque>
#include <string>
#include <vector>

using Values = std::vector<double>;

/// A Ceed that stores its errors, and owns the objects that a test makes.
class CeedTest : public testing::Test {
 protected:
  static std::string backend() {
    const char* name = std::getenv("SINTER_TEST_BACKEND");
    return name != nullptr ? name : "/cpu/self";
  }

  void open(const std::string& resource) {
    CeedInit(resource.c_str(), &ceed);
    owned_.push_back(reinterpret_cast<CeedObject>(ceed));
    CeedSetErrorHandler(ceed, CeedErrorStore);
  }
  void SetUp() override { open(backend() + ":no_fallback"); }
  void TearDown() override {
    EXPECT_EQ(error(), "No error message stored");
    for (CeedObject object : owned_) EXPECT_EQ(CeedObjectDestroy(&object), 0);
  }

  /// Calls a function whose last argument receives a new object.
  template <class Handle, class Function, class... Arguments>
  Handle make(Function function, Arguments... arguments) {
    Handle handle = nullptr;
    EXPECT_EQ(function(arguments..., &handle), 0) << error();
    return own(handle);
  }
  template <class Handle>
  Handle own(Handle handle) {
    owned_.push_back(reinterpret_cast<CeedObject>(handle));
    return handle;
  }

  CeedVector empty(CeedSize size) { return make<CeedVector>(CeedVectorCreate, ceed, size); }
  CeedVector vector(Values entries) {
    CeedVector result = empty(std::ssize(entries));
    CeedVectorSetArray(result, CEED_MEM_HOST, CEED_COPY_VALUES, entries.data());
    return result;
  }
  static Values values(CeedVector vec) {
    CeedSize size = 0;
    const double* entries = nullptr;
    CeedVectorGetLength(vec, &size);
    if (CeedVectorGetArrayRead(vec, CEED_MEM_HOST, &entries) != 0) return {};
    Values result(entries, entries + size);
    CeedVectorRestoreArrayRead(vec, &entries);
    return result;
  }

  /// The stored message, which is then forgotten.
  std::string error() {
    const char* text = nullptr;
    CeedGetErrorMessage(ceed, &text);
    std::string message = text;
    CeedResetErrorMessage(ceed, &text);
    return message;
  }
  testing::AssertionResult fails(int code, int expected, const std::string& words) {
    const std::string message = error();
    if (code == expected && message.find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "code " << code << ", " << message;
  }

  static void expect_near(const Values& actual, const Values& expected, double tolerance = 1e-13) {
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t i = 0; i < actual.size(); i++) EXPECT_NEAR(actual[i], expected[i], tolerance) << "entry " << i;
  }

  Ceed ceed = nullptr;

 private:
  std::deque<CeedObject> owned_;
};
