#include "core/problem/end_problem.h"

#include "core/problem/posed_batch.h"

namespace hypercircle {

void report_contradiction() {
  throw std::logic_error(
      "the proof contradicts itself, so no interval is given: a function that fits passes the "
      "bound. A kernel or Gram matrix of your own may be less accurate than its ulps say; "
      "otherwise this is a fault in hypercircle");
}

void EndProblem::reset(double size, double centre_value) {
  record_ = {.size = size, .ceiling = size, .bound = size, .reachable = size, .inner = centre_value};
}

void EndProblem::know(double value, double error, bool feasible) {
  record_.ceiling = record_.bound = record_.reachable = std::min(record_.size, value + error);
  if (feasible) record_.inner = std::max(record_.inner, value - error);
}

void EndProblem::keep(double bound) {
  double& lowest = batch_.refereeing() ? record_.reachable : record_.bound;
  lowest = std::min(lowest, bound);
  if (std::min(record_.bound, record_.reachable) < record_.inner) report_contradiction();
}

Certificate EndProblem::judge(double bound) const {
  if (!record_.witnessed) batch_.consult_referee();
  const double gap = record_.gap(bound);
  return {bound, gap, gap <= batch_.allowed_gap(query_) || batch_.postponed(query_)};
}

Certificate EndProblem::accept(double bound, std::optional<double> inner) {
  checkpoint();
  if (inner) {
    record_.inner = std::max(record_.inner, *inner);
    record_.witnessed = true;
  }
  keep(bound);
  return judge(batch_.refereeing() ? record_.reachable : record_.bound);
}

Certificate EndProblem::certify(const Vector& c) {
  checkpoint();
  const double bound = std::min(record_.ceiling, c.size() == dimension() ? outer(c) : kInfinity);
  const Certificate certificate = judge(bound);
  if (bound < record_.inner) report_contradiction();
  return certificate;
}

void EndProblem::propose(const Vector& c) {
  checkpoint();
  if (c.size() == dimension()) keep(outer(c));
}

void EndProblem::report(Claim claim, int evaluations) {
  if (batch_.refereeing()) return;
  record_.claim = claim;
  record_.evaluations += evaluations;
}

bool EndProblem::wanted() const {
  return batch_.refereeing() ? !batch_.solved(query_) : !batch_.postponed(query_);
}

double EndProblem::tolerance() const { return batch_.request().tolerance; }

double EndProblem::allowed_gap() const {
  batch_.consult_referee();
  return batch_.allowed_gap(query_);
}

double EndProblem::scale() const {
  const double allowed = allowed_gap();
  return std::max({batch_.width(query_) / 2, allowed, 1e-290});
}

double EndProblem::evaluate(const Vector& c, double smoothing, Vector* gradient) {
  ++record_.evaluations;
  return batch_.smoothed().evaluate(cone_form(), c, smoothing, gradient);
}

Vector EndProblem::scaling(const Vector& c, double smoothing) {
  return batch_.smoothed().scaling(cone_form(), c, smoothing);
}

bool EndProblem::newton_step(const Vector& c, double smoothing, Vector& step) {
  return batch_.smoothed().newton_step(cone_form(), c, smoothing, step);
}

}  // namespace hypercircle
