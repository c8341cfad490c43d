#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "hypercircle/plugin_host.h"

namespace hypercircle {
namespace {

// So that the counts of an interval's two ends, and the core's own, add up within an int.
constexpr int kMostEvaluations = 100'000'000;

void check_size(std::string_view name, std::size_t size, std::size_t wanted) {
  if (size != wanted) {
    throw BadCall(fmt::format("{} has {} entries, and must have {}", name, size, wanted));
  }
}

void check_index(std::string_view name, std::size_t index, std::size_t count) {
  if (index >= count)
    throw BadCall(fmt::format("there is no {} {}: there are {}", name, index, count));
}

double checked_smoothing(double smoothing) {
  if (!(smoothing >= 0 && std::isfinite(smoothing))) {
    throw BadCall(fmt::format("the smoothing must be finite and at least 0, not {}", smoothing));
  }
  return smoothing;
}

KernelForm<DoubleDouble>& precise_form(DualProblem& problem) {
  KernelForm<DoubleDouble>* const form = problem.precise_kernel_form();
  if (form == nullptr) throw BadCall("this problem has no kernel form");
  return *form;
}

std::span<const double> round_into(std::vector<double>& out,
                                   std::span<const DoubleDouble> precise) {
  out.resize(precise.size());
  std::ranges::transform(precise, out.begin(), &DoubleDouble::hi);
  return out;
}

template <class T>
KernelData<double> with_doubles(const KernelData<T>& data, std::span<const double> k, double k00) {
  return {.k = k,
          .k00 = k00,
          .delta = data.delta,
          .middle = data.middle,
          .radius = data.radius,
          .own = data.own,
          .scale = data.scale,
          .scales = data.scales,
          .least_room = data.least_room,
          .sensitivity = data.sensitivity,
          .start_samples = data.start_samples,
          .start_c = data.start_c,
          .memory = data.memory,
          .prefers_no_query = data.prefers_no_query};
}

}  // namespace

CheckedBatch::CheckedBatch(Batch& batch)
    : batch_(&batch), size_(2 * static_cast<std::size_t>(batch.size())) {}

DualProblem& CheckedBatch::problem(std::size_t number) const {
  check_index("problem", number, size_);
  // A solver makes several calls in a row for each problem.
  if (last_ == nullptr || number != last_number_) {
    last_ =
        &batch_->problem(static_cast<Index>(number / 2), number % 2 == 0 ? End::lower : End::upper);
    last_number_ = number;
  }
  return *last_;
}

void CheckedBatch::check_dimension(std::size_t number, std::size_t size) const {
  check_size("c", size, problem(number).dimension());
}

const Vector& CheckedBatch::point(std::size_t number, In c) {
  check_dimension(number, c.size());
  return point_ = Eigen::Map<const Vector>(c.data(), std::ssize(c));
}

double CheckedBatch::evaluate(std::size_t number, In c, double smoothing, Vector* gradient) {
  const Vector& at = point(number, c);
  const double value = problem(number).evaluate(at, checked_smoothing(smoothing), gradient);
  if (std::isfinite(value)) return value;
  if (gradient != nullptr) gradient->setZero(at.size());
  return HUGE_VAL;
}

Vector CheckedBatch::scaling(std::size_t number, In c, double smoothing) {
  return problem(number).scaling(point(number, c), checked_smoothing(smoothing));
}

bool CheckedBatch::newton_step(std::size_t number, In c, double smoothing, Vector& step) {
  return problem(number).newton_step(point(number, c), checked_smoothing(smoothing), step);
}

ConeProgram CheckedBatch::cones(std::size_t number, In origin, In steps, double unit) {
  if (!(unit > 0 && std::isfinite(unit))) {
    throw BadCall(fmt::format("the unit must be finite and above 0, not {}", unit));
  }
  const Vector from = point(number, origin);
  const Vector& by = point(number, steps);
  return problem(number).cone_form().program(from, by, unit);
}

Certificate CheckedBatch::certify(std::size_t number, In c) {
  return problem(number).certify(point(number, c));
}

void CheckedBatch::propose(std::size_t number, In c) { problem(number).propose(point(number, c)); }

void CheckedBatch::report(std::size_t number, Claim claim, int evaluations) {
  if (evaluations < 0 || evaluations > kMostEvaluations) {
    throw BadCall(
        fmt::format("evaluations must be from 0 to {}, not {}", kMostEvaluations, evaluations));
  }
  problem(number).report(claim, evaluations);
  claim_ = claim;
}

SpectralVerdict CheckedBatch::propose_spectral(std::size_t number, In z, In w, double t) {
  SpectralForm* const form = problem(number).spectral_form();
  if (form == nullptr) throw BadCall("this problem has no spectral form");
  if (!spectral_size_) spectral_size_ = form->data().s.size();
  if (!z.empty()) check_size("z", z.size(), *spectral_size_);
  if (!w.empty()) check_size("w", w.size(), *spectral_size_);
  return form->propose(z, w, t);
}

std::optional<KernelData<double>> CheckedBatch::kernel_data(std::size_t number) {
  DualProblem& posed = problem(number);
  if (const KernelForm<double>* const form = posed.kernel_form()) {
    const KernelData<double> data = form->data();
    k_.assign(data.k.begin(), data.k.end());
    return with_doubles(data, k_, data.k00);
  }
  if (const KernelForm<DoubleDouble>* const form = posed.precise_kernel_form()) {
    const KernelData<DoubleDouble> data = form->data();
    return with_doubles(data, round_into(k_, data.k), data.k00.hi);
  }
  return std::nullopt;
}

CheckedBatch::In CheckedBatch::column(std::size_t number, std::size_t sample) {
  DualProblem& posed = problem(number);
  check_index("sample", sample, posed.dimension());
  const auto index = static_cast<Index>(sample);
  if (KernelForm<double>* const form = posed.kernel_form()) return form->column(index);
  return round_into(rounded_, precise_form(posed).column(index));
}

void CheckedBatch::take_samples(std::size_t number, std::span<const std::size_t> samples) {
  const auto count = static_cast<std::size_t>(problem(number).dimension());
  if (samples.size() > count) {
    throw BadCall(fmt::format("a proposal has {} entries, for {} samples", samples.size(), count));
  }
  for (const std::size_t sample : samples) check_index("sample", sample, count);
  samples_.assign(samples.begin(), samples.end());
  std::ranges::sort(samples_);
  if (const auto twice = std::ranges::adjacent_find(samples_); twice != samples_.end()) {
    throw BadCall(fmt::format("a proposal names sample {} twice", *twice));
  }
  samples_.assign(samples.begin(), samples.end());
}

KernelVerdict<double> CheckedBatch::propose_sparse(std::size_t number,
                                                   std::span<const std::size_t> samples, In c,
                                                   double tau, bool with_query) {
  check_size("c", c.size(), samples.size());
  take_samples(number, samples);
  DualProblem& posed = problem(number);
  if (KernelForm<double>* const form = posed.kernel_form()) {
    return form->propose({samples_, c, tau, with_query});
  }
  std::vector<DoubleDouble> precise;
  precise.reserve(c.size());
  for (const double entry : c) precise.push_back({entry, 0});
  const auto verdict = precise_form(posed).propose({samples_, precise, tau, with_query});
  return {verdict.certificate, round_into(rounded_, verdict.values), verdict.gauges,
          verdict.largest_gauge};
}

Claim ForeignSolver::solve(DualProblem& problem, Vector& c) {
  CheckedBatch checked(problem);
  solve_checked(checked);
  c.resize(0);
  return checked.claim();
}

void ForeignSolver::solve_batch(Batch& batch) {
  CheckedBatch checked(batch);
  solve_checked(checked);
}

}  // namespace hypercircle
