#pragma once

#include <mutex>
#include <string_view>
#include <vector>

#include "hypercircle/solver.h"

namespace hypercircle {

// Solvers by name. Threads may share one.
class Registry {
 public:
  // A name that is empty, "auto" or already taken is an InputError.
  void add(SolverInfo solver);
  // Registers a class with a default constructor.
  template <class YourSolver>
  void add(const std::string& name, const std::string& summary = {}) {
    add({.name = name, .summary = summary, .create = [](const SolverOptions&) {
           return std::make_unique<YourSolver>();
         }});
  }

  [[nodiscard]] bool contains(std::string_view name) const;
  // An unknown name is an InputError that lists the real ones.
  [[nodiscard]] SolverInfo find(std::string_view name) const;
  // The same, but "auto" is the fastest solver that accepts the problem.
  [[nodiscard]] SolverInfo choose(std::string_view name, Noise noise,
                                  Coordinates coordinates) const;
  // In the order of registration.
  [[nodiscard]] std::vector<SolverInfo> list() const;

 private:
  mutable std::mutex mutex_;
  std::vector<SolverInfo> solvers_;
};

}  // namespace hypercircle
