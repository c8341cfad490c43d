#pragma once

#include <string>
#include <vector>

namespace hypercircle {

// The whole program, given the words after its name. Returns the exit code. It takes over the
// process's signals, so that an interrupt leaves no temporary file.
int run_program(const std::vector<std::string>& words);

}  // namespace hypercircle
