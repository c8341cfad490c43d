#include "hypercircle/cone_form.h"

namespace hypercircle {

ConeProgram ConeForm::program(const Vector& origin, const Vector& steps, double unit) const {
  return program(
      origin, [&](Index j) { return Vector(steps[j] * Vector::Unit(origin.size(), j)); }, unit);
}

// The variables are x, then the ball term t0 ≥ delta·|(p, a − Bc)|, then a term for each noise
// cone. A cone of one variable is the pair of rows t ± radius·c ≥ 0.
ConeProgram ConeForm::program(const Vector& origin, const std::function<Vector(Index)>& direction,
                              double unit) const {
  const Index n = origin.size();
  ConeProgram out;
  out.nonnegative = joint() ? 0 : 2 * n;
  out.cones = {a.size() + 2};
  if (joint()) out.cones.push_back(n + 1);
  const Index ball = out.nonnegative, noise_head = ball + out.cones[0];

  // The rows' change with c.
  const auto rows_of = [&](const Vector& c) {
    Vector rows = Vector::Zero(noise_head + (joint() ? n + 1 : 0)), product;
    apply(c, product);
    rows.segment(ball + 2, a.size()) = -delta * product;
    if (joint()) rows.tail(n) = radii.cwiseProduct(c);
    for (Index i = 0; i < n && !joint(); ++i)
      rows.segment(2 * i, 2) << radii[i] * c[i], -radii[i] * c[i];
    return Vector(rows / unit);
  };
  out.b = rows_of(origin);
  out.b[ball + 1] = delta * p / unit;
  out.b.segment(ball + 2, a.size()) += delta / unit * a;
  out.constant = d.dot(origin) / unit;
  out.cost.setOnes(n + 1 + noise_cones);
  for (Index j = 0; j < n; ++j) {
    const Vector step = direction(j), rows = rows_of(step);
    out.cost[j] = d.dot(step) / unit;
    for (Index row = 0; row < rows.size(); ++row) {
      if (rows[row] != 0) out.a.push_back({row, j, rows[row]});
    }
  }
  out.a.push_back({ball, n, 1});
  if (joint()) out.a.push_back({noise_head, n + 1, 1});
  for (Index row = 0; row < out.nonnegative; ++row) out.a.push_back({row, n + 1 + row / 2, 1});
  return out;
}

}  // namespace hypercircle
