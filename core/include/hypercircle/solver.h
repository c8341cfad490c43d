// Solvers propose a vector c, and the core certifies it. A solver cannot make a bound wrong.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "hypercircle/model.h"
#include "hypercircle/types.h"

namespace hypercircle {

class DualProblem;

// What a solver says of its own run. The core records it and does not rely on it.
enum class Claim : std::uint8_t { converged, stopped, failed };

// An instance serves one thread.
class Solver {
 public:
  virtual ~Solver() = default;
  // Leaves the best point found in c, which arrives with the problem's dimension and no value.
  virtual Claim solve(DualProblem& problem, Vector& c) = 0;
};

// In spectral coordinates an evaluation costs O(rank). In sample coordinates c has an entry for
// each distinct sample; linf noise has only these.
enum class Coordinates : std::uint8_t { automatic, spectral, sample };

using SolverOptions = std::map<std::string, std::string>;

struct OptionInfo {
  std::string name;
  std::string fallback;  // the value when none is given
  std::string summary;
};

struct SolverInfo {
  std::string name;
  std::string summary{};
  // Receives a value for every declared option. Throws InputError for a bad one.
  std::function<std::unique_ptr<Solver>(const SolverOptions&)> create{};
  std::vector<OptionInfo> options{};
  bool l2 = true;
  bool linf = true;
  bool specialised = false;  // it asks for the problem's own search, in the default coordinates
  bool thread_safe = false;  // separate instances may run at once; else only on the calling thread
  int priority = 0;          // "auto" picks the highest above 0 that accepts the problem
  std::string origin = "registered";  // "built in", or a plugin's path

  [[nodiscard]] bool accepts(Noise noise, Coordinates coordinates) const;
  // Fills in the defaults. An unknown key is an InputError that lists the real ones.
  [[nodiscard]] std::unique_ptr<Solver> instantiate(const SolverOptions& given) const;
};

// An option's value as a number in [low, high], or an InputError that names it.
[[nodiscard]] double numeric_option(const SolverOptions& options, const std::string& key,
                                    double low, double high);

}  // namespace hypercircle
