#include "core/problem/end_problem.h"

#include <fmt/format.h>

#include "core/problem/posed_batch.h"

namespace hypercircle {

void report_contradiction() {
  throw std::logic_error(
      "the proof contradicts itself, so no interval is given: a function that fits passes the "
      "bound. A kernel or Gram matrix of your own may be less accurate than its ulps say; "
      "otherwise this is a fault in hypercircle");
}

void EndProblem::reset(double size, double centre_value) {
  record_ = {
      .size = size, .ceiling = size, .bound = size, .reachable = size, .inner = centre_value};
  turn_ = Turn::solver;
  has_rounds_ = false;
  started_ = batch_.request().trace ? batch_.meter().solver_seconds() : 0;
  traced_ = kInfinity;
}

void EndProblem::know(double value, double error, bool feasible) {
  record_.ceiling = record_.bound = record_.reachable = std::min(record_.size, value + error);
  if (feasible) record_.inner = std::max(record_.inner, value - error);
}

bool EndProblem::improves(double bound) const {
  return !batch_.refereeing() && bound < record_.bound;
}

void EndProblem::keep(double bound) {
  double& lowest = batch_.refereeing() ? record_.reachable : record_.bound;
  lowest = std::min(lowest, bound);
  if (std::min(record_.bound, record_.reachable) < record_.inner) report_contradiction();
}

Certificate EndProblem::judge(double bound) const {
  if (!record_.witnessed) batch_.consult_referee();
  if (!assisted() && !batch_.refereeing()) return {bound, kInfinity, false};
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
  trace(record_.bound);
  return judge(batch_.refereeing() ? record_.reachable : record_.bound);
}

Certificate EndProblem::certify(const Vector& c) {
  const CoreTime time(batch_.meter());
  checkpoint();
  const double bound = std::min(record_.ceiling, c.size() == dimension() ? outer(c) : kInfinity);
  const Certificate certificate = judge(bound);
  if (bound < record_.inner) report_contradiction();
  trace(bound);
  return certificate;
}

void EndProblem::propose(const Vector& c) {
  const CoreTime time(batch_.meter());
  checkpoint();
  const double bound = c.size() == dimension() ? outer(c) : kInfinity;
  if (improves(bound)) chosen(c);
  keep(bound);
  trace(record_.bound);
}

void EndProblem::report(Claim claim, int evaluations) {
  if (batch_.refereeing()) return;
  record_.claim = claim;
  record_.evaluations += evaluations;
  if (!has_rounds_) record_.rounds = 1;
}

void EndProblem::begin(Turn turn) {
  turn_ = turn;
  has_rounds_ = true;
  if (turn == Turn::round) ++record_.rounds;
  batch_.meter().run(turn != Turn::assistant);
}

void EndProblem::trace(double bound) {
  if (!batch_.request().trace || batch_.refereeing() || !(bound < traced_)) return;
  const CoreTime time(batch_.meter());
  if (!record_.witnessed) batch_.consult_referee();
  if (batch_.postponed(query_)) return;
  traced_ = bound;
  batch_.request().trace({batch_.index_of(query_), sign_ > 0 ? End::upper : End::lower,
                          record_.evaluations, batch_.meter().solver_seconds() - started_, bound,
                          record_.gap(bound), batch_.width(query_)});
}

void EndProblem::trace(const Vector& c) {
  if (!batch_.request().trace) return;
  const CoreTime time(batch_.meter());
  trace(std::min(record_.ceiling, outer(c)));
}

// A solver asks this as it turns to the problem, so the problem's clock starts here.
bool EndProblem::wanted() const {
  if (batch_.request().trace && !batch_.refereeing()) started_ = batch_.meter().solver_seconds();
  if (sign_ < 0 && batch_.symmetric()) return false;
  return batch_.refereeing() ? !batch_.solved(query_) : !batch_.postponed(query_);
}

double EndProblem::tolerance() const { return batch_.request().tolerance; }

bool EndProblem::assisted() const { return batch_.request().assisted; }

double EndProblem::allowed_gap() const {
  if (!assisted()) return tolerance() * record_.size;
  batch_.consult_referee();
  return batch_.allowed_gap(query_);
}

double EndProblem::scale() const {
  const double allowed = allowed_gap();
  return std::max({assisted() ? batch_.width(query_) / 2 : record_.size, allowed, 1e-290});
}

SpectrumForm& EndProblem::form_for(const Vector& c) {
  if (c.size() != dimension()) {
    throw SolverError(
        fmt::format("a solver passed {} variables to a problem of {}", c.size(), dimension()));
  }
  return cone_form();
}

Vector EndProblem::start() {
  const CoreTime time(batch_.meter());
  return assisted() ? cone_form().ridge_weights() : Vector::Zero(dimension());
}

Vector EndProblem::scaling(const Vector& c, double smoothing) {
  return assisted() ? batch_.smoothed().scaling(form_for(c), c, smoothing)
                    : Vector::Ones(dimension());
}

Matrix EndProblem::scaling_factor(const Vector& c, double smoothing) {
  SpectrumForm& form = form_for(c);
  if (!assisted() || !form.has_dense_factor()) return {};
  return form.dense_factor(batch_.smoothed().steady_curvature(form, c, smoothing));
}

double EndProblem::evaluate(const Vector& c, double smoothing, Vector* gradient) {
  if (turn_ != Turn::assistant) ++record_.evaluations;
  const double value = batch_.smoothed().evaluate(form_for(c), c, smoothing, gradient);
  trace(c);
  return value;
}

bool EndProblem::newton_step(const Vector& c, double smoothing, Vector& step) {
  return batch_.smoothed().newton_step(form_for(c), c, smoothing, step);
}

}  // namespace hypercircle
