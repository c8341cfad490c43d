// Solvers propose a vector c, and the core certifies it. A solver cannot make a bound wrong.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "hypercircle/dual_problem.h"
#include "hypercircle/model.h"
#include "hypercircle/types.h"

namespace hypercircle {

// An instance lasts for the whole call, and serves one thread at a time.
class Solver {
 public:
  virtual ~Solver() = default;

  // Leaves the best point found in c, which arrives with the problem's dimension and no value. A
  // solver that has made its own proposals may leave c empty.
  virtual Claim solve(DualProblem& problem, Vector& c) = 0;

  // Override it to share work between neighbours, or to start warm.
  virtual void solve_batch(Batch& batch) {
    Vector c;
    for (Index query = 0; query < batch.size(); ++query) {
      for (const End end : {End::lower, End::upper}) {
        DualProblem& problem = batch.problem(query, end);
        if (!problem.wanted()) continue;
        if (c.size() != problem.dimension()) c.setZero(problem.dimension());
        problem.report(solve(problem, c));
        problem.propose(c);
      }
    }
  }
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
  bool specialised = false;  // it works on a spectral or kernel form, not on V in any coordinates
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
