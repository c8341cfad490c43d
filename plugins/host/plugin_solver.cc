#include "plugins/host/plugin_solver.h"

#include <fmt/format.h>

#include <cstring>

#include "hypercircle/errors.h"
#include "plugins/host/batch_bridge.h"
#include "plugins/host/bridge.h"

namespace hypercircle {
namespace {

std::string text(const char* or_null) { return or_null == nullptr ? "" : or_null; }

// What a plugin's create made, and the way into the plugin.
class Instance {
 public:
  Instance(const hc_solver& solver, const SolverOptions& given, std::shared_ptr<std::mutex> turn)
      : solver_(solver), turn_(std::move(turn)) {
    if (solver_.create == nullptr) return;
    std::vector<hc_option> options;
    for (const hc_option_info& option : std::span(solver_.options, solver_.option_count)) {
      options.push_back({option.key, given.at(option.key).c_str()});
    }
    hc_error error{};
    enter([&] { self_ = solver_.create(options.data(), options.size(), &error); });
    const std::string_view message(error.message, strnlen(error.message, sizeof error.message));
    if (self_ == nullptr && !message.empty()) {
      throw InputError(fmt::format("solver '{}': {}", solver_.name, message));
    }
    if (self_ == nullptr) fail("create returned null");
  }

  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  ~Instance() {
    if (solver_.destroy == nullptr) return;
    try {
      enter([&] { solver_.destroy(self_); });
    } catch (const SolverError&) {
      // The results are already certified, and a destructor has no one to tell.
    }
  }

  Claim minimize(Objective& objective, std::span<double> x) {
    Bridge bridge(objective);
    int outcome = HC_FAILED;
    enter([&] { outcome = solver_.minimize(self_, bridge.problem(), x.data()); });
    pass_on_failure(bridge);
    return to_claim(outcome);
  }

  void solve(CheckedBatch& batch) {
    BatchBridge bridge(batch);
    enter([&] { solver_.solve_batch(self_, bridge.batch()); });
    pass_on_failure(bridge);
  }

  // For a solver that names a library, and so made a class of ours.
  std::unique_ptr<Solver> release() {
    solver_.destroy = nullptr;
    return std::unique_ptr<Solver>(static_cast<Solver*>(self_));
  }

 private:
  // Every call into the plugin goes through here.
  template <class Call>
  void enter(const Call& call) const {
    std::unique_lock lock(*turn_, std::defer_lock);
    if ((solver_.flags & HC_THREAD_SAFE) == 0) lock.lock();
    const FloatModeGuard guard;
    try {
      call();
    } catch (const std::exception& error) {
      fail(error.what());
    } catch (...) {
      fail("it threw an unknown exception");
    }
  }

  void pass_on_failure(const Callbacks& callbacks) const {
    callbacks.rethrow();
    if (const std::optional<std::string>& error = callbacks.error()) fail(*error);
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw SolverError(fmt::format("solver '{}' failed: {}", solver_.name, cause));
  }

  hc_solver solver_;
  std::shared_ptr<std::mutex> turn_;
  void* self_ = nullptr;
};

class PluginMinimizer final : public Minimizer {
 public:
  explicit PluginMinimizer(std::unique_ptr<Instance> instance) : instance_(std::move(instance)) {}

  Claim minimize(Objective& objective, std::span<double> x) override {
    return instance_->minimize(objective, x);
  }

 private:
  std::unique_ptr<Instance> instance_;
};

class PluginBatchSolver final : public ForeignSolver {
 public:
  explicit PluginBatchSolver(std::unique_ptr<Instance> instance) : instance_(std::move(instance)) {}

 private:
  void solve_checked(CheckedBatch& batch) override { instance_->solve(batch); }

  std::unique_ptr<Instance> instance_;
};

std::unique_ptr<Solver> create(const hc_solver& solver, const SolverOptions& given,
                               std::shared_ptr<std::mutex> turn) {
  auto instance = std::make_unique<Instance>(solver, given, std::move(turn));
  if (solver.library != nullptr) return instance->release();
  if (solver.solve_batch != nullptr)
    return std::make_unique<PluginBatchSolver>(std::move(instance));
  return std::make_unique<PluginMinimizer>(std::move(instance));
}

}  // namespace

SolverInfo plugin_solver(const hc_solver& solver, std::string origin,
                         std::shared_ptr<std::mutex> turn) {
  SolverInfo info{.name = solver.name,
                  .summary = text(solver.summary),
                  .l2 = (solver.flags & HC_NO_L2) == 0,
                  .linf = (solver.flags & HC_NO_LINF) == 0,
                  .specialised = (solver.flags & HC_SPECIALISED) != 0,
                  .thread_safe = (solver.flags & HC_THREAD_SAFE) != 0,
                  .origin = std::move(origin)};
  info.create = [solver, turn = std::move(turn)](const SolverOptions& given) {
    return create(solver, given, turn);
  };
  for (const hc_option_info& option : std::span(solver.options, solver.option_count)) {
    info.options.push_back({option.key, text(option.default_value), text(option.summary)});
  }
  return info;
}

}  // namespace hypercircle
