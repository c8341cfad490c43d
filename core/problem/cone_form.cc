#include "hypercircle/cone_form.h"

namespace hypercircle {

// The variables are x, then the ball term t0 ≥ delta·|(p, a − Bc)|, then the noise terms.
ConeProgram ConeForm::program(const Vector& origin, const Vector& steps, double unit) const {
  const Index n = origin.size();
  const bool box = !joint();
  ConeProgram out;
  out.cost.setOnes(n + 1 + (box ? n : 1));
  out.cost.head(n) = d.cwiseProduct(steps);
  out.constant = d.dot(origin);
  out.nonnegative = box ? 2 * n : 0;
  out.cones = {a.size() + 2};
  if (!box) out.cones.push_back(n + 1);
  const Index ball = out.nonnegative;
  const Index after = ball + out.cones[0];
  out.b.setZero(after + (box ? 0 : n + 1));

  Vector column;
  apply(origin, column);
  out.a.push_back({ball, n, 1});
  out.b[ball + 1] = delta * p;
  out.b.segment(ball + 2, a.size()) = delta * (a - column);
  if (!box) out.a.push_back({after, n + 1, 1});
  for (Index j = 0; j < n; ++j) {
    apply(Vector::Unit(n, j), column);
    for (Index i = 0; i < column.size(); ++i) {
      if (column[i] != 0) out.a.push_back({ball + 2 + i, j, -delta * column[i] * steps[j]});
    }
    if (!box) {
      out.a.push_back({after + 1 + j, j, epsilon * steps[j]});
      out.b[after + 1 + j] = epsilon * origin[j];
      continue;
    }
    for (const Index row : {2 * j, 2 * j + 1}) {  // t_j ± radius·c_j ≥ 0
      const double radius = row == 2 * j ? radii[j] : -radii[j];
      out.a.push_back({row, n + 1 + j, 1});
      out.a.push_back({row, j, radius * steps[j]});
      out.b[row] = radius * origin[j];
    }
  }
  out.cost.head(n) /= unit;
  out.constant /= unit;
  out.b /= unit;
  for (ConeProgram::Entry& entry : out.a) entry.value /= entry.column < n ? unit : 1;
  return out;
}

}  // namespace hypercircle
