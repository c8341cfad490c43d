// Turns the records of each query's two ends into intervals, witnesses or a cone program.
#include "hypercircle/intervals.h"

#include <fmt/format.h>

#include <mutex>

#include "core/certify/rounding.h"
#include "core/problem/feasible_set.h"
#include "core/problem/sweep.h"

namespace hypercircle {
namespace {

// Inner products from a user are doubles, and may be less accurate than the samples' own.
Model suited_to(const Model& model, const Queries& queries, const Execution& execution) {
  const Dataset& dataset = model.basis().dataset();
  const Design& design = dataset.design();
  if (!queries.k00() ||
      (!design.precise() && queries.ulps() <= design.ulps_at(design.points()[0]))) {
    return model;
  }
  const Basis coarser(dataset.coarsened({design.coarsening().least_sigma, queries.ulps()}));
  return {coarser, model.assumptions(), execution, model.referee()};
}

// One call's checked arguments. It must be made and used under run_with().
struct Call {
  Call(const Model& given, const Queries& queries, const Settings& settings)
      : model(suited_to(given, queries, settings.execution)),
        functionals(model.feasible_set()->dataset().design(), queries),
        request{functionals, settings.tolerance, settings.coordinates,
                model.assumptions().delta * functionals.terms()},
        reading_scales(queries.reading_scales()),
        set(model.feasible_set()->for_call(std::max(queries.size(), settings.intervals_in_all),
                                           reading_scales.has_value())) {
    if (!set) set = model.feasible_set();
    if (reading_scales) check_reading();
    request.assisted = settings.assist == Assist::full;
    if (!request.assisted) request.coordinates = Coordinates::sample;
    if (settings.trace) {
      request.trace = [this, &settings](const TracePoint& point) {
        const std::scoped_lock lock(tracing);
        settings.trace(point);
      };
    }
    if (!request.assisted && settings.coordinates == Coordinates::spectral) {
      throw InputError("an unassisted solver works in sample coordinates, not spectral ones");
    }
    if (!(settings.tolerance >= 1e-15 && settings.tolerance <= 1)) {
      throw InputError(
          fmt::format("tolerance must be from 1e-15 to 1, not {}", settings.tolerance));
    }
    if (model.assumptions().noise == Noise::linf && settings.coordinates == Coordinates::spectral) {
      throw InputError("linf noise has no spectral coordinates; use sample coordinates");
    }
  }

  void check_reading() const {
    (void)set->reading_margin(0, 1);
    const Samples& samples = model.basis().samples();
    if (reading_scales->size() == 0 &&
        (samples.sigma.size() > 0 || samples.covariance.size() > 0)) {
      throw InputError(
          "the samples have scales or a covariance, so a new reading needs its scale too");
    }
  }

  [[nodiscard]] Shift shift(Index query) const {
    Shift out = model.feasible_set()->dataset().readings().baseline(functionals, query);
    out.error += model.assumptions().delta * functionals.displacement(query);
    return out;
  }

  // What a new reading adds to an end.
  [[nodiscard]] double margin(Index query, const Record& end) const {
    if (!reading_scales) return 0;
    const Index count = reading_scales->size();
    return set->reading_margin(end.estimate.length,
                               count == 0 ? 1 : (*reading_scales)[count == 1 ? 0 : query]);
  }

  Model model;
  Functionals functionals;
  Request request;
  const std::optional<Vector>& reading_scales;
  std::shared_ptr<const FeasibleSet> set;
  std::mutex tracing;
};

// It writes in place: a copy would wait for the last interval's writes, which miss the cache.
void assemble(const Call& call, Index query, const Record& lower, const Record& upper,
              Interval& out) {
  // Ends that cross, or one beyond the whole ball, prove that nothing fits.
  if (lower.bound + upper.bound < 0) {
    if (call.set->feasible()) report_contradiction();
    throw call.set->refusal();
  }
  Shift shift = call.shift(query);
  shift = {shift.value + widened(upper.estimate.value), shift.error + upper.estimate.error};
  const DoubleDouble margin = widened(call.margin(query, upper));
  out.lower = 0 - shifted_up(lower.bound, margin - shift.value, shift.error);
  out.upper = shifted_up(upper.bound, margin + shift.value, shift.error);
  out.midpoint = (out.lower + out.upper) / 2;
  const double width = out.upper - out.lower;
  // No gap under normal noise claims the last three digits, which depend on how its quantile is
  // found.
  const double quantile = call.set->blind() ? 2e-13 * width : 0;
  const double rounding =
      quantile + 2 * shift.error + 4 * kUnit * std::max(std::abs(out.lower), std::abs(out.upper));
  out.gap = std::min(std::max(lower.gap(lower.bound), upper.gap(upper.bound)) + rounding,
                     width * (1 + 2 * kUnit));
  out.status = out.gap <= call.request.tolerated(width, upper.size) ? Status::ok : Status::loose;
  out.claimed = lower.claim == Claim::converged && upper.claim == Claim::converged;
  out.evaluations = upper.evaluations + (&lower == &upper ? 0 : lower.evaluations);
  out.rounds = upper.rounds + (&lower == &upper ? 0 : lower.rounds);
}

// The referee takes none of the user's solver's options, and is never unassisted.
Settings without_options(Settings settings) {
  settings.solver_options.clear();
  settings.assist = Assist::full;
  return settings;
}

void refuse_readings(const Queries& queries, std::string_view what) {
  if (queries.reading_scales())
    throw InputError(fmt::format("{} is for f itself, not for a new reading", what));
}

// It has no samples if no function is known to fit.
Witness by_rows(const Call& call, Index query, const EndProblem& problem, double sign) {
  const std::optional<Expansion> found = problem.witness();
  if (!found) return {};
  const Design& design = call.model.basis().dataset().design();
  const Vector zeros = Vector::Zero(design.rows());
  Witness out{zeros, sign * found->query.hi, sign * found->value + call.shift(query).value.hi,
              zeros, sign * found->query.lo};
  for (Index i = 0; i < design.size(); ++i) {
    out.samples[design.first_row_of(i)] = sign * found->samples[i].hi;
    out.samples_low[design.first_row_of(i)] = sign * found->samples[i].lo;
  }
  return out;
}

}  // namespace

Intervals bound(const Model& model, const Queries& queries, const SolverInfo& solver,
                const Settings& settings) {
  Intervals intervals(queries.size(), {.gap = kInfinity});
  run_with(settings.execution, [&] {
    const Call call(model, queries, settings);
    if (solver.specialised && !call.request.assisted) {
      throw InputError(
          fmt::format("the solver '{}' cannot run unassisted, since it works on the problem's "
                      "structure and not on V; "
                      "choose a general solver, such as newton",
                      solver.name));
    }
    if (const Noise noise = model.assumptions().noise;
        !solver.accepts(noise, settings.coordinates)) {
      throw InputError(fmt::format(
          "the solver '{}' does not take {} noise{}", solver.name, name(noise),
          solver.accepts(noise, Coordinates::automatic) ? " in sample coordinates" : ""));
    }
    sweep(
        call.model, *call.set, queries, call.request, solver, settings,
        [&](Index query, EndProblem& lower, EndProblem& upper, bool again) {
          Interval next;
          assemble(call, query, lower.record(), upper.record(), again ? next : intervals[query]);
          if (again && next.gap <= intervals[query].gap) intervals[query] = next;
        },
        intervals);
  });
  return intervals;
}

std::vector<Witnesses> witnesses(const Model& model, const Queries& queries,
                                 const Settings& settings) {
  refuse_readings(queries, "a witness");
  std::vector<Witnesses> all(queries.size());
  run_with(settings.execution, [&] {
    const Settings plain = without_options(settings);
    Call call(model, queries, plain);
    if (call.set->blind() || model.basis().samples().trend != Trend::none) {
      throw InputError(call.set->blind()
                           ? "under normal noise with this scope, no function attains an end, so "
                             "there is no witness"
                           : "a witness is written as a sum of kernels, which cannot hold a trend");
    }
    call.request.keep_witnesses = true;
    sweep(call.model, *call.set, queries, call.request,
          model.referee().solver(model.assumptions().noise), plain,
          [&](Index query, EndProblem& lower, EndProblem& upper, bool /*again*/) {
            Witnesses found{by_rows(call, query, lower, -1), by_rows(call, query, upper, 1)};
            if (found.upper.samples.size() > 0) all[query] = std::move(found);
          });
  });
  for (Index query = 0; query < queries.size(); ++query) {
    if (all[query].upper.samples.size() > 0) continue;
    throw RowError(RowError::Table::queries, query,
                   "no function can be shown to fit, so there is no witness; raise delta or "
                   "epsilon a little");
  }
  return all;
}

ConeProgram cone_program(const Model& model, const Queries& query, End end,
                         const Settings& settings) {
  if (query.size() != 1) {
    throw InputError(fmt::format("a cone program is for one query, not {}", query.size()));
  }
  refuse_readings(query, "a cone program");
  ConeProgram program;
  run_with(settings.execution, [&] {
    const Settings plain = without_options(settings);
    Call call(model, query, plain);
    call.request.keep_witnesses = true;
    sweep(call.model, *call.set, query, call.request,
          model.referee().solver(model.assumptions().noise), plain,
          [&](Index /*query*/, EndProblem& lower, EndProblem& upper, bool /*again*/) {
            EndProblem& problem = end == End::lower ? lower : upper;
            const Index n = problem.dimension();
            program = problem.cone_form().program(Vector::Zero(n), Vector::Ones(n));
            program.constant +=
                (end == End::lower ? -1 : 1) * (call.set->blind() ? 0 : call.shift(0).value.hi);
          });
  });
  return program;
}

}  // namespace hypercircle
