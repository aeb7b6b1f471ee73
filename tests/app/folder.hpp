#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

/// Runs each test in an empty folder of its own.
class InFolder : public testing::Test {
 protected:
  InFolder() {
    create_directories(folder_ / "my cases");
    current_path(folder_);
  }
  ~InFolder() override {
    current_path(home_);
    remove_all(folder_);
  }

  static void write(const std::string& file, const std::string& text) { std::ofstream(file, std::ios::binary) << text; }
  static std::string read(const std::string& file) {
    return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
  }

 private:
  std::filesystem::path home_ = std::filesystem::current_path();
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() / ("sinter-test-" + std::to_string(getpid()));
};

inline testing::AssertionResult has(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in:\n" << text;
}
