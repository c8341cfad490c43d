// Second-order cones {(t, v): |v| ≤ t} with Nesterov-Todd scaling. One type serves a single large
// cone, and a row of two-dimensional cones, each of which is the pair of inequalities t ± v ≥ 0.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/linalg/loops.h"
#include "hypercircle/cone_form.h"

namespace hypercircle::socp {

using Array = Eigen::ArrayXd;

// The part of W⁻² along w, of which only `moving` changes with c.
inline void set_stretch(Stretch& stretch, const Vector& moving, double fixed) {
  const double moving2 = moving.squaredNorm();
  stretch.v = moving * (1 / std::sqrt(moving2 + 1e-290));
  stretch.ratio = (1 + 2 * fixed * fixed) / (1 + 2 * (fixed * fixed + moving2));
}

// t is a number, and v a vector.
struct OneCone {
  using Head = double;
  static double dot(const Array& a, const Array& b) {
    return loops<double>().dot(a.data(), b.data(), a.size());
  }
  static double root(double x) { return std::sqrt(x); }
  static double total(double x) { return x; }
  static double largest(double x) { return x; }
  static double like(double /*shape*/, double x) { return x; }
  static double count(double /*shape*/) { return 1; }
  static void bend(const Array& w, Curvature& curvature) { set_stretch(curvature.noise, w, 0); }
};

// Cone i is (t_i, v_i).
struct ManyCones {
  using Head = Array;
  static Array dot(const Array& a, const Array& b) { return a * b; }
  static Array root(const Array& x) { return x.sqrt(); }
  static double total(const Array& x) { return x.sum(); }
  static double largest(const Array& x) { return x.maxCoeff(); }
  static Array like(const Array& shape, double x) { return Array::Constant(shape.size(), x); }
  static double count(const Array& shape) { return static_cast<double>(shape.size()); }
  static void bend(const Array& w, Curvature& curvature) {
    curvature.diagonal.array() /= 1 + 2 * w.square();
  }
};

// The slack s and the multiplier z of the constraint that t is at least the norm |v|.
template <class K>
class Cones {
 public:
  using Head = typename K::Head;
  struct Element {
    Head t;
    Array v;
  };

  // The point of the central path for this v, where s∘z = mu and z's head is t's cost, 1.
  void start(const Array& v, double mu) {
    s_ = {0.5 * (mu + K::root(mu * mu + 4 * K::dot(v, v))), v};
    z_ = {K::like(s_.t, 1), -v / s_.t};
  }

  [[nodiscard]] double count() const { return K::count(s_.t); }
  [[nodiscard]] const Array& multiplier() const { return z_.v; }
  // s·z after a step of this length.
  [[nodiscard]] double complementarity(double length = 0) const {
    if (length == 0) return K::total(inner(s_, z_));
    return K::total(inner(s_, z_) + length * (inner(s_, dz_) + inner(ds_, z_)) +
                    length * length * inner(ds_, dz_));
  }

  // Finds W with W·z = W⁻¹·s = λ.
  void scale() {
    const Head s_size = size(s_), z_size = size(z_);
    const Head twice_gamma = K::root(2 + 2 * inner(s_, z_) / (s_size * z_size));
    w_ = {(s_.t / s_size + z_.t / z_size) / twice_gamma,
          (s_.v / s_size - z_.v / z_size) / twice_gamma};
    eta_ = K::root(s_size / z_size);
    lambda_size_ = K::root(s_size * z_size);
    lambda_ = times_w(z_);
  }

  // Once t is eliminated, W⁻² is weight()·(I − 2·w·wᵀ/(1 + 2|w|²)) on v.
  [[nodiscard]] Head weight() const { return 1 / (eta_ * eta_); }
  [[nodiscard]] const Array& w() const { return w_.v; }

  // The predictor aims at s∘z = 0. The corrector aims at `mu`, less the predictor's second-order
  // term.
  void aim_predictor() { aim_ = {-z_.t, -z_.v}; }
  void aim_corrector(double mu) {
    const Element a = over_w(ds_), b = times_w(dz_);
    const Element wanted{mu - inner(a, b), -(a.t * b.v + b.t * a.v)};
    const Head t =
        (lambda_.t * wanted.t - K::dot(lambda_.v, wanted.v)) / (lambda_size_ * lambda_size_);
    aim_ = over_w({t, (wanted.v - t * lambda_.v) / lambda_.t});
    aim_.t -= z_.t;
    aim_.v -= z_.v;
  }

  // The multiplier that a full step would give if v did not move.
  [[nodiscard]] Array pull() const { return z_.v + aim_.v - 2 * w_.t * head_pull() * w_.v; }

  // Completes the step from the change in v.
  void follow(const Array& dv) {
    const Head along = K::dot(w_.v, dv);
    const Head stiffness = 1 + 2 * K::dot(w_.v, w_.v);
    ds_ = {head_pull() * -eta_ * eta_ + 2 * w_.t * along / stiffness, dv};
    dz_ = {1 - z_.t, pull() - z_.v - weight() * (dv - 2 * along / stiffness * w_.v)};
  }

  // The reciprocal of the longest step that stays inside the cones.
  [[nodiscard]] double crowding() const { return std::max(crowding(s_, ds_), crowding(z_, dz_)); }

  void advance(double length) {
    s_.t += length * ds_.t;
    s_.v += length * ds_.v;
    z_.t += length * dz_.t;
    z_.v += length * dz_.v;
  }

 private:
  static Head inner(const Element& a, const Element& b) { return a.t * b.t + K::dot(a.v, b.v); }
  static Head size(const Element& x) {
    const Head norm = K::root(K::dot(x.v, x.v));
    return K::root((x.t - norm) * (x.t + norm));
  }

  // The hyperbolic rotation that takes (1, 0) to the unit element u, or its inverse.
  static Element rotated(const Element& u, double sign, const Element& x) {
    const Head along = sign * K::dot(u.v, x.v);
    return {u.t * x.t + along, x.v + sign * (x.t + along / (1 + u.t)) * u.v};
  }
  static Element scaled(const Element& x, const Head& factor) {
    return {x.t * factor, x.v * factor};
  }
  [[nodiscard]] Element times_w(const Element& x) const { return scaled(rotated(w_, 1, x), eta_); }
  [[nodiscard]] Element over_w(const Element& x) const {
    return scaled(rotated(w_, -1, x), 1 / eta_);
  }

  static double crowding(const Element& x, const Element& step) {
    const Head inverse = 1 / size(x);
    const Element local = rotated(scaled(x, inverse), -1, step);
    return K::largest((K::root(K::dot(local.v, local.v)) - local.t) * inverse);
  }

  // What t must do so that its multiplier becomes 1, over t's own stiffness.
  [[nodiscard]] Head head_pull() const {
    return (1 - z_.t - aim_.t) / (1 + 2 * K::dot(w_.v, w_.v));
  }

  Element s_, z_, ds_, dz_, w_, lambda_, aim_;
  Head eta_{}, lambda_size_{};
};

}  // namespace hypercircle::socp
