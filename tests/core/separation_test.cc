// Solvers propose and the core certifies: whatever a search does, the intervals stay valid.
#include <deque>

#include "core/numeric/scalar.h"
#include "hypercircle/solvers.h"
#include "tests/core/problems.h"

namespace hypercircle::testing {
namespace {

// Damages numbers at random: mostly a little, which is what could slip through, and sometimes
// wildly.
class Vandal {
 public:
  explicit Vandal(unsigned seed) : engine_(seed) {}

  bool strikes(double chance) { return std::bernoulli_distribution(chance)(engine_); }
  double damage(double x, double size) {
    constexpr std::array kWild{0.0, 1e-200, -1e150, 1e308, double{NAN}, double{INFINITY}};
    if (strikes(0.002)) return kWild.at(engine_() % kWild.size());
    return x * (1 + size * std::normal_distribution()(engine_));
  }
  DoubleDouble damage(DoubleDouble x, double size) { return {damage(x.hi, size), x.lo}; }
  double size() { return std::pow(10.0, std::uniform_real_distribution(-16.0, 0.5)(engine_)); }

  template <class T>
  std::vector<T> damage(std::span<const T> all) {
    std::vector<T> out(all.begin(), all.end());
    const double by = size(), common = damage(1.0, size());
    for (T& x : out) x = damage(x, by) * as<T>(common);
    return out;
  }
  // Stays finite and padded, as a search's own cached arrays would.
  template <class T>
  std::span<const T> stale(std::span<const T> all, std::vector<T>& room, double pad = 0) {
    room.assign(padded(std::ssize(all)), as<T>(pad));
    const double by = std::min(size(), 1e-3);
    for (std::size_t i = 0; i < all.size(); ++i)
      room[i] = all[i] * as<T>(1 + by * std::normal_distribution()(engine_));
    return std::span(room).first(all.size());
  }

 private:
  std::mt19937 engine_;
};

class DamagedSpectralForm final : public SpectralForm {
 public:
  DamagedSpectralForm(SpectralForm& form, Vandal& vandal)
      : form_(form), vandal_(vandal), data_(form.data()) {
    if (vandal.strikes(0.5)) return;
    data_.s = vandal.stale(data_.s, s_, 1);
    data_.d = vandal.stale(data_.d, d_);
    data_.a = vandal.stale(data_.a, a_);
    data_.delta *= 1 + vandal.size();
    data_.epsilon *= 1 + vandal.size();
  }
  [[nodiscard]] SpectralData data() const override { return data_; }
  SpectralVerdict propose(std::span<const double> z, std::span<const double> w, double t) override {
    return form_.propose(vandal_.damage(z), vandal_.damage(w), vandal_.damage(t, vandal_.size()));
  }

 private:
  SpectralForm& form_;
  Vandal& vandal_;
  SpectralData data_;
  std::vector<double> s_, d_, a_;
};

template <class T>
class DamagedKernelForm final : public KernelForm<T> {
 public:
  DamagedKernelForm(KernelForm<T>& form, Vandal& vandal)
      : form_(form), vandal_(vandal), data_(form.data()) {
    if (vandal.strikes(0.5)) return;
    data_.k = vandal.stale(data_.k, k_);
    data_.middle = vandal.stale(data_.middle, middle_);
    data_.radius = vandal.stale(data_.radius, radius_);
    data_.delta *= 1 + vandal.size();
  }
  [[nodiscard]] KernelData<T> data() const override { return data_; }
  std::span<const T> column(Index sample) override { return form_.column(sample); }
  [[nodiscard]] std::unique_ptr<SampleList<T>> list() const override { return form_.list(); }
  KernelVerdict<T> propose(const SparseProposal<T>& proposal) override {
    std::vector<Index> samples(proposal.samples.begin(), proposal.samples.end());
    if (!samples.empty() && vandal_.strikes(0.1)) samples[0] += vandal_.strikes(0.5) ? 1 : -1000;
    return form_.propose(
        {samples, vandal_.damage(proposal.c), vandal_.damage(proposal.tau, vandal_.size()),
         proposal.with_query != vandal_.strikes(0.02), vandal_.damage(proposal.trend)});
  }

 private:
  KernelForm<T>& form_;
  Vandal& vandal_;
  KernelData<T> data_;
  std::vector<T> k_;
  std::vector<double> middle_, radius_;
};

class DamagedProblem final : public DualProblem {
 public:
  DamagedProblem(DualProblem& problem, Vandal& vandal) : problem_(problem), vandal_(vandal) {
    if (auto* form = problem.spectral_form()) spectral_.emplace(*form, vandal);
    if (auto* form = problem.kernel_form()) plain_.emplace(*form, vandal);
    if (auto* form = problem.precise_kernel_form()) precise_.emplace(*form, vandal);
  }
  SpectralForm* spectral_form() override { return spectral_ ? &*spectral_ : nullptr; }
  KernelForm<double>* kernel_form() override { return plain_ ? &*plain_ : nullptr; }
  KernelForm<DoubleDouble>* precise_kernel_form() override {
    return precise_ ? &*precise_ : nullptr;
  }
  // A solver can write to its copy of V.
  ConeForm& cone_form() override {
    ConeForm& form = problem_.cone_form();
    form.delta *= 0.99;
    form.epsilon *= 0.99;
    form.radii *= 0.99;
    form.d *= 1.001;
    return form;
  }
  void propose(const Vector& c) override {
    const std::vector<double> damaged = vandal_.damage(std::span(c.data(), c.size()));
    problem_.propose(Eigen::Map<const Vector>(damaged.data(), c.size()));
  }

  [[nodiscard]] Index dimension() const override { return problem_.dimension(); }
  [[nodiscard]] double tolerance() const override { return problem_.tolerance(); }
  [[nodiscard]] double scale() const override { return problem_.scale(); }
  [[nodiscard]] double allowed_gap() const override { return problem_.allowed_gap(); }
  [[nodiscard]] bool wanted() const override { return problem_.wanted(); }
  Vector start() override { return problem_.start(); }
  Vector scaling(const Vector& c, double mu) override { return problem_.scaling(c, mu); }
  double evaluate(const Vector& c, double mu, Vector* gradient) override {
    return problem_.evaluate(c, mu, gradient);
  }
  bool newton_step(const Vector& c, double mu, Vector& step) override {
    return problem_.newton_step(c, mu, step);
  }
  Certificate certify(const Vector& c) override { return problem_.certify(c); }
  void report(Claim claim, int evaluations) override { problem_.report(claim, evaluations); }

 private:
  DualProblem& problem_;
  Vandal& vandal_;
  std::optional<DamagedSpectralForm> spectral_;
  std::optional<DamagedKernelForm<double>> plain_;
  std::optional<DamagedKernelForm<DoubleDouble>> precise_;
};

// A real solver, whose view of each problem and whose answers are damaged. Its warm starts and
// factors then carry the damage from one problem to the next.
class DamagedSolver final : public Solver, private Batch {
 public:
  DamagedSolver(const std::string& name, unsigned seed)
      : solver_(find_solver(name).instantiate({})), vandal_(seed) {}

  Claim solve(DualProblem& /*problem*/, Vector& /*c*/) override { return Claim::failed; }
  void solve_batch(Batch& batch) override {
    problems_.clear();
    for (Index query = 0; query < batch.size(); ++query) {
      for (const End end : {End::lower, End::upper})
        problems_.emplace_back(batch.problem(query, end), vandal_);
    }
    continues_ = batch.continues();
    solver_->solve_batch(*this);
  }

 private:
  [[nodiscard]] Index size() const override { return std::ssize(problems_) / 2; }
  [[nodiscard]] bool continues() const override { return continues_; }
  DualProblem& problem(Index query, End end) override {
    return problems_[2 * query + (end == End::upper ? 1 : 0)];
  }

  std::unique_ptr<Solver> solver_;
  Vandal vandal_;
  std::deque<DamagedProblem> problems_;
  bool continues_ = false;
};

class Separation : public ::testing::TestWithParam<std::tuple<const char*, Noise>> {
 protected:
  Problem problem{Kernel::parse(std::get<0>(GetParam())), 30, 2, std::get<1>(GetParam()), 51};
  Model model = problem.model();

  Matrix queries(Index count) {
    Matrix points = problem.queries(count);
    points.topRows(2) = problem.samples.x.topRows(2);
    points(1, 0) += 1e-7;
    return points;
  }
};

// Under the default solver's name no referee runs, so the gaps too rest on the damaged witnesses.
TEST_P(Separation, ADamagedSearchCanOnlyWidenAnInterval) {
  const Matrix points = queries(200);
  const Intervals exact = bound(model, points, {.settings = {.tolerance = 1e-9}});
  const std::string name = find_solver("auto", problem.assumptions.noise).name;
  Index loose = 0, close = 0;
  for (unsigned seed = 0; seed < 12; ++seed) {
    const SolverInfo damaged{.name = name, .create = [&](const auto&) {
                               return std::make_unique<DamagedSolver>(name, seed);
                             }};
    const Intervals got = bound(model, points, damaged);
    expect_valid(got, exact);
    loose += std::ranges::count(got, Status::loose, &Interval::status);
    close +=
        std::ranges::count_if(got, [](const Interval& at) { return at.gap < 1e-3 * width(at); });
  }
  EXPECT_GT(loose, 50);  // the damage is real,
  EXPECT_GT(close, 50);  // and often small enough to tempt the proof
}

TEST_P(Separation, WritingToTheConeFormMisleadsOnlyTheSolver) {
  const Matrix points = queries(8);
  const SolverInfo damaged{.name = "damaged", .create = [](const auto&) {
                             return std::make_unique<DamagedSolver>("socp", 1);
                           }};
  for (const Coordinates coordinates : {Coordinates::automatic, Coordinates::sample}) {
    const Intervals got = bound(model, points, damaged, {.coordinates = coordinates});
    expect_valid(got, bound(model, points));
    EXPECT_GT(std::ranges::count(got, Status::loose, &Interval::status), 4);
  }
}

// It offers random functions as centres, and random vectors as proofs that nothing fits.
class LyingReferee final : public Referee {
 public:
  void examine(SpectralFit& fit, Question question) const override {
    default_referee().examine(fit, question);
    const SpectralData data = fit.data();
    std::vector<double> interpolant(data.s.size());
    std::ranges::transform(data.d, data.s, interpolant.begin(), std::divides());
    for (int i = 0; i < 50; ++i) {
      fit.check(vandal_.damage<double>(interpolant));
      fit.least_norm(vandal_.damage(data.d));
    }
    fit.adopt_centre(vandal_.damage<double>(interpolant), 1);
  }
  void examine(const KernelFits& fits, Question /*question*/) const override {
    fits.plain.pose(fits.epsilon, 0);
    const std::vector<Index> samples{0, 3, 4, 9};
    const std::vector<double> c{-0.1, 0.3, -0.2, 0.05};
    for (int i = 0; i < 50; ++i) {
      fits.plain.check({samples, vandal_.damage<double>(c)});
      fits.plain.adopt_centre({samples, vandal_.damage<double>(c)});
    }
    fits.plain.adopt_start({samples, c});
  }
  [[nodiscard]] const SolverInfo& solver(Noise noise) const override {
    return default_referee().solver(noise);
  }

 private:
  mutable Vandal vandal_{7};
};

TEST_P(Separation, TheRefereeIsCheckedLikeAnyone) {
  const LyingReferee referee;
  const Model misled(model.basis(), problem.assumptions, {1}, referee);
  const Matrix points = queries(20);
  expect_valid(bound(misled, points, {.settings = {.execution = {1}}}), bound(model, points));
  EXPECT_LE(misled.delta_needed().low, model.delta_needed().high);
  EXPECT_GE(misled.delta_needed().high, model.delta_needed().low);
}

TEST_P(Separation, TheRefereeNeverImprovesABound) {
  struct Idle : Solver {
    Claim solve(DualProblem& problem, Vector& c) override {
      c.setZero();
      return problem.certify(c).ok ? Claim::converged : Claim::stopped;
    }
  };
  const Matrix points = queries(5);
  const Intervals got = bound(model, points, SolverInfo{.name = "idle", .create = [](const auto&) {
                                                          return std::make_unique<Idle>();
                                                        }});
  for (Index j = 0; j < points.rows(); ++j) {
    const double reach = 2 * std::sqrt(problem.kernel(points.row(j), points.row(j))(0, 0));
    EXPECT_NEAR(got[j].upper, reach, 1e-13);
    EXPECT_NEAR(got[j].lower, -reach, 1e-13);
    EXPECT_EQ(got[j].evaluations, 0);
  }
  expect_valid(got, bound(model, points));
}

INSTANTIATE_TEST_SUITE_P(Kernels, Separation,
                         ::testing::Combine(::testing::Values("gaussian(0.8)", "matern32(0.4)",
                                                              "polynomial(2)"),
                                            ::testing::ValuesIn(kNoises)),
                         [](const auto& info) { return std::to_string(info.index); });

TEST(Solvers, OneInstanceServesAThreadForTheWholeCall) {
  const Problem problem(matern52(0.4), 20, 1, Noise::l2, 52);
  int made = 0;
  SolverInfo counted = spectral_solver();
  counted.create = [&](const SolverOptions& options) {
    ++made;
    return spectral_solver().create(options);
  };
  (void)bound(problem.model(), Matrix(Vector::LinSpaced(5000, 0, 1)), counted, {.execution = {1}});
  EXPECT_EQ(made, 1);
}

TEST(Basis, OtherReadingsShareTheFactorisation) {
  for (const Kernel& kernel : {matern12(0.4), gaussian(0.4)}) {
    Problem problem(kernel, 500, 1, Noise::l2, 53, 1e-5);
    const Matrix points = problem.queries(20);
    const Intervals wanted = bound(problem.model(), points);
    const Basis first({problem.samples.x, Vector::Zero(500)}, kernel);
    (void)bound(Model(first, problem.assumptions), points);
    const Basis second = first.with_values(problem.samples.y);
    EXPECT_GT(second.rank(), 0);
    expect_same(bound(Model(second, problem.assumptions), points), wanted);
  }
}

}  // namespace
}  // namespace hypercircle::testing
