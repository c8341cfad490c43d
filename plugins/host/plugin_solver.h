// A plugin's solver as one of the registry's.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "hypercircle/plugin.h"
#include "hypercircle/solver.h"

namespace hypercircle {

// Unless the solver is thread-safe, every call into it holds `turn`.
[[nodiscard]] SolverInfo plugin_solver(const hc_solver& solver, std::string origin,
                                       std::shared_ptr<std::mutex> turn);

}  // namespace hypercircle
