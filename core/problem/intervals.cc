// Hands each query's two problems to a solver, and turns the certificates into intervals.
#include "hypercircle/intervals.h"

#include <fmt/format.h>

#include <mutex>
#include <numeric>

#include "core/basis/ladder.h"
#include "core/problem/noise_model.h"
#include "core/samples/ordering.h"

namespace hypercircle {
namespace {

constexpr Index kOrderedAtOnce = 1 << 17;
constexpr Index kGeneralBlock = 16;  // general solvers are slow enough to share out finely

Request request_for(const Model& model, const Settings& settings) {
  if (!(settings.tolerance >= 1e-15 && settings.tolerance <= 1)) {
    throw InputError(fmt::format("tolerance must be from 1e-15 to 1, not {}", settings.tolerance));
  }
  if (model.assumptions().noise == Noise::linf && settings.coordinates == Coordinates::spectral) {
    throw InputError("linf noise has no spectral coordinates; use sample coordinates");
  }
  return {settings.tolerance, settings.coordinates};
}

// Poses every query, in blocks of neighbours. Each block gets a visitor of its own.
void sweep(const Model& model, const Queries& queries, const Functionals& functionals,
           const Settings& settings, const Request& request, Index largest_block, bool in_parallel,
           const std::function<Visitor()>& make_visitor) {
  std::mutex reporting;
  for (Index first = 0; first < queries.size(); first += kOrderedAtOnce) {
    const Index count = std::min(kOrderedAtOnce, queries.size() - first);
    std::vector<Index> order(count);
    if (queries.k00()) {
      std::iota(order.begin(), order.end(), first);
    } else {
      order = spatial_order(queries.rows(), first, count);
    }
    const Index size = std::min(largest_block, model.noise_model().block_size(count));
    const auto block = [&](Index at, Index length) {
      model.noise_model().pose(functionals, std::span(order).subspan(at, length), request,
                               make_visitor());
      if (!settings.progress) return;
      const std::scoped_lock lock(reporting);
      settings.progress(length);
    };
    if (in_parallel) {
      for_each_block(count, size, block);
    } else {
      for (Index at = 0; at < count; at += size) block(at, std::min(size, count - at));
    }
  }
}

// Inner products from a user are doubles, and may be less accurate than the samples' own.
Model suited_to(const Model& model, const Queries& queries, const Execution& execution) {
  const Ladder& ladder = model.basis().ladder();
  const Dataset& data = ladder.data();
  if (!queries.k00() || (!data.precise() && queries.ulps() <= data.ulps_at(data.points()[0]))) {
    return model;
  }
  const Basis coarser(ladder.coarsened({data.coarsening().least_sigma, queries.ulps()}));
  return {coarser, model.assumptions(), execution};
}

// What the offset adds to a query, and a bound on all the error that the certificates leave out.
struct Shift {
  DoubleDouble value;
  double error;
};

Shift shift_of(const Model& model, const Functionals& functionals, Index query) {
  const double offset = model.basis().samples().offset;
  return {functionals.on_constant() * widened(offset),
          functionals.constant_error() * std::abs(offset) +
              model.assumptions().delta * functionals.displacement(query)};
}

// The smallest double that is certainly no less than x + sign·shift.
double shifted_up(double x, double sign, const Shift& shift) {
  if (shift.value.hi == 0 && shift.error == 0) return x + 0.0;
  const DoubleDouble sum = widened(x) + widened(sign) * shift.value;
  const double doubt = shift.error + (shift.value.lo == 0 ? 0 : 0x1p-100 * std::abs(x));
  return sum.lo + doubt > 0 ? std::nextafter(sum.hi + doubt, kInfinity) : sum.hi;
}

Interval assemble(const Certificate& lower, const Certificate& upper, const Shift& shift,
                  const Request& request, double size) {
  Interval out;
  out.lower = 0 - shifted_up(lower.bound, -1, shift);
  out.upper = shifted_up(upper.bound, 1, shift);
  out.midpoint = (out.lower + out.upper) / 2;
  const double width = out.upper - out.lower;
  const double largest = std::max(std::abs(out.lower), std::abs(out.upper));
  out.gap = std::min(std::max(lower.gap, upper.gap) + 2 * shift.error + 4 * kUnit * largest,
                     width * (1 + 2 * kUnit));
  out.status = out.gap <= request.tolerated(width, size) ? Status::ok : Status::loose;
  return out;
}

}  // namespace

Intervals bound(const Model& given, const Queries& queries, const SolverInfo& solver,
                const Settings& settings) {
  const Model model = suited_to(given, queries, settings.execution);
  const Noise noise = model.assumptions().noise;
  Request request = request_for(model, settings);
  if (!solver.accepts(noise, settings.coordinates)) {
    throw InputError(fmt::format(
        "the solver '{}' does not take {} noise{}", solver.name, noise == Noise::l2 ? "l2" : "linf",
        solver.accepts(noise, Coordinates::automatic) ? " in sample coordinates" : ""));
  }
  Intervals intervals(queries.size());
  run_with(settings.execution, [&] {
    const Functionals functionals(model.basis().ladder().data(), queries);
    request.terms = model.assumptions().delta * functionals.terms();
    const auto make_visitor = [&]() -> Visitor {
      return [&, instance = std::shared_ptr<Solver>(solver.instantiate(settings.solver_options)),
              c = Vector()](Index query, EndProblem& lower, EndProblem& upper) mutable {
        bool claimed = true;
        const auto solve = [&](EndProblem& problem) {
          if (c.size() != problem.dimension()) c.setZero(problem.dimension());
          claimed = instance->solve(problem, c) == Claim::converged && claimed;
          return problem.certify(c);
        };
        const Certificate below = solve(lower);
        const Certificate above = solve(upper);
        if (below.bound + above.bound < 0 || lower.refuted_by(below) || upper.refuted_by(above)) {
          if (model.noise_model().feasible()) report_contradiction();
          model.noise_model().refuse();
        }
        Interval& interval = intervals[query];
        interval = assemble(below, above, shift_of(model, functionals, query), request,
                            upper.facts().size);
        interval.claimed = claimed;
        interval.evaluations = lower.evaluations() + upper.evaluations();
      };
    };
    if (queries.size() == 0) make_visitor();  // checks the options
    sweep(model, queries, functionals, settings, request,
          solver.specialised ? kOrderedAtOnce : kGeneralBlock, solver.thread_safe, make_visitor);
  });
  return intervals;
}

std::vector<Witnesses> witnesses(const Model& given, const Queries& queries,
                                 const Settings& settings) {
  const Model model = suited_to(given, queries, settings.execution);
  const Dataset& data = model.basis().ladder().data();
  std::vector<Witnesses> all(queries.size());
  run_with(settings.execution, [&] {
    const Functionals functionals(data, queries);
    const auto witness = [&](EndProblem& problem, double sign, Index query) {
      const std::optional<Expansion> found = problem.witness(functionals, query);
      if (!found) {
        throw RowError(RowError::Table::queries, query,
                       "no function can be shown to fit, so there is no witness; raise delta or "
                       "epsilon a little");
      }
      const Vector zeros = Vector::Zero(data.rows().y.size());
      Witness out{zeros, sign * found->query.hi,
                  sign * found->value + shift_of(model, functionals, query).value.hi, zeros,
                  sign * found->query.lo};
      for (Index i = 0; i < data.size(); ++i) {
        out.samples[data.first_row_of(i)] = sign * found->samples[i].hi;
        out.samples_low[data.first_row_of(i)] = sign * found->samples[i].lo;
      }
      return out;
    };
    Request request = request_for(model, settings);
    request.for_witnesses = true;
    sweep(model, queries, functionals, settings, request, kOrderedAtOnce, true, [&]() -> Visitor {
      return [&](Index query, EndProblem& lower, EndProblem& upper) {
        all[query] = {witness(lower, -1, query), witness(upper, 1, query)};
      };
    });
  });
  return all;
}

ConeProgram cone_program(const Model& given, const Queries& query, End end,
                         const Settings& settings) {
  if (query.size() != 1) {
    throw InputError(fmt::format("a cone program is for one query, not {}", query.size()));
  }
  const Model model = suited_to(given, query, settings.execution);
  ConeProgram program;
  run_with(settings.execution, [&] {
    const Functionals functionals(model.basis().ladder().data(), query);
    sweep(model, query, functionals, settings, request_for(model, settings), 1, false,
          [&]() -> Visitor {
            return [&](Index /*query*/, EndProblem& lower, EndProblem& upper) {
              EndProblem& problem = end == End::lower ? lower : upper;
              const Index n = problem.dimension();
              program = problem.cone_form().program(Vector::Zero(n), Vector::Ones(n));
              program.constant +=
                  (end == End::lower ? -1 : 1) * shift_of(model, functionals, 0).value.hi;
            };
          });
  });
  return program;
}

}  // namespace hypercircle
