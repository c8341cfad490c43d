#include "core/linf/linf_model.h"

#include "core/l2/l2_model.h"
#include "core/linf/box_search.h"
#include "core/problem/forms.h"

namespace hypercircle {
namespace {

// The sparse search needs no factorisation. One is made only if a general solver asks for V itself.
class BoxProblem final : public EndProblem {
 public:
  BoxProblem(const Ladder& ladder, const Functionals& queries, const Box& box, double delta,
             double sign)
      : ladder_(ladder), queries_(queries), box_(box), delta_(delta), sign_(sign) {}

  void pose(Index query, BoxEnd& end) {
    query_ = query;
    end_ = &end;
    form_ = nullptr;
    reset(end.facts());
  }

  [[nodiscard]] Index dimension() const override { return box_.middle.size(); }
  [[nodiscard]] Vector start() override {
    const double noise = box_.radius.cwiseProduct(ladder_.data().whitening().weights()).norm();
    return cone_form().ridge_weights(square(noise / (delta_ + 1e-100)));
  }
  [[nodiscard]] std::optional<Expansion> witness(const Functionals& /*queries*/,
                                                 Index /*query*/) override {
    return end_->witness();
  }

  void minimise(Vector& c) override {
    count_evaluations(end_->steps());
    end_->minimiser(c);
  }

  // On the first spectrum whose rounding leaves room to reach the tolerance.
  SampleForm& cone_form() override {
    if (form_ != nullptr) return *form_;
    Vector best;
    end_->minimiser(best);
    const Spectrum* spectrum = &ladder_.first();
    for (std::size_t level = 0; spectrum != nullptr; ++level, spectrum = ladder_.after(*spectrum)) {
      if (level == forms_.size()) forms_.push_back(make_form(*spectrum));
      form_ = forms_[level].get();
      const bool anchored = spectrum->can_anchor() && queries_.point_values();
      spectrum->project(queries_, {&query_, 1}, anchored, sections_);
      form_->set_section(sections_.list[0], *this);
      if (form_->outer(best) <= facts().reachable + 0.1 * allowed_gap()) break;
    }
    return *form_;
  }

 private:
  [[nodiscard]] std::unique_ptr<SampleForm> make_form(const Spectrum& spectrum) const {
    auto form =
        std::make_unique<SampleForm>(spectrum, ladder_.data().whitening().weights().cwiseInverse());
    form->noise = Noise::linf;
    form->delta = delta_;
    form->d = sign_ * box_.middle;
    form->radii = box_.radius;
    return form;
  }

  double outer(const Vector& c) override {
    const std::optional<double> sparse = form_ == nullptr ? end_->outer(c) : std::nullopt;
    return sparse ? *sparse : cone_form().outer(c);
  }

  const Ladder& ladder_;
  const Functionals& queries_;
  const Box& box_;
  double delta_;
  double sign_;
  Index query_ = 0;
  BoxEnd* end_ = nullptr;
  std::vector<std::unique_ptr<SampleForm>> forms_;
  SampleForm* form_ = nullptr;
  Sections sections_;
};

class LinfModel final : public NoiseModel {
 public:
  LinfModel(const Ladder& ladder, double delta, double epsilon)
      : ladder_(ladder),
        delta_(delta),
        epsilon_(epsilon),
        // Results must not depend on the cores. Supports seldom come near this on many at once.
        bytes_(ladder.max_memory() / 4),
        feasibility_(check_feasible(ladder.data(), delta, epsilon, bytes_)) {}

  [[nodiscard]] Bracket delta_needed() const override { return feasibility_.delta_needed; }
  [[nodiscard]] bool feasible() const override { return feasibility_.centre.has_value(); }
  [[noreturn]] void refuse() const override {
    refuse_box(ladder_.data(), delta_, epsilon_, bytes_);
  }

  // Each block pays for one cold start.
  [[nodiscard]] Index block_size(Index count) const override {
    return std::clamp<Index>(count / 16, 16, 1024);
  }

  void pose(const Functionals& queries, std::span<const Index> which, const Request& request,
            const Visitor& visit) const override {
    const Dataset& data = ladder_.data();
    BoxProblem lower(ladder_, queries, feasibility_.box, delta_, -1);
    BoxProblem upper(ladder_, queries, feasibility_.box, delta_, 1);
    const auto attempt = [&](BoxSearch& search, Index query) {
      const auto [low, high] = search.search(queries, query, request.tolerance / 8);
      lower.pose(query, *low);
      upper.pose(query, *high);
      return EndProblem::pair(lower, upper, request);
    };
    const bool can_climb =
        data.precise() && (feasibility_.centre || feasibility_.contacts.size() < 256);
    const auto plain = box_search<double>(data, feasibility_, delta_, bytes_);
    std::unique_ptr<BoxSearch> precise;
    for (const Index query : which) {
      // Only double-double can tell whether a witness needs the query's own term.
      if ((request.for_witnesses && can_climb) || (!attempt(*plain, query) && can_climb)) {
        if (!precise) precise = box_search<DoubleDouble>(data, feasibility_, delta_, bytes_);
        attempt(*precise, query);
      }
      visit(query, lower, upper);
    }
  }

 private:
  const Ladder& ladder_;
  double delta_;
  double epsilon_;
  std::size_t bytes_;
  Feasibility feasibility_;
};

}  // namespace

std::unique_ptr<NoiseModel> linf_model(const Ladder& ladder, double delta, double epsilon) {
  const Dataset& data = ladder.data();
  if (!data.whitening().diagonal()) {
    throw InputError("a covariance goes with l2 noise; under linf, give each row a scale instead");
  }
  if (!data.has_points()) (void)ladder.first();  // checks that it is positive semidefinite
  if (epsilon > 0) return std::make_unique<LinfModel>(ladder, delta, epsilon);
  // With no noise the two norms agree, and the l2 search is the faster.
  try {
    return l2_model(ladder, delta, 0);
  } catch (const Infeasible& error) {
    refuse_box(data, delta, 0, error.delta_needed, ladder.max_memory());
  }
}

}  // namespace hypercircle
