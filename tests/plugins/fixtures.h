// The plugins that are built for tests, and a check of an error's message.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "hypercircle/hypercircle.h"

namespace hypercircle {

inline std::filesystem::path test_plugin(const std::string& name) {
  return std::filesystem::path(HYPERCIRCLE_TEST_PLUGINS) / (name + ".so");
}

// A solver of those that misbehave.
inline SolverInfo faulty(const std::string& name) {
  load_plugin(test_plugin("behaviour"));
  load_plugin(test_plugin("throwing"));
  return find_solver(name);
}

template <class Error, class Call>
std::string message_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace hypercircle
