#include "plugins/host/plugin_solver.h"

#include <fmt/format.h>

#include <cstring>

#include "hypercircle/errors.h"
#include "plugins/host/bridge.h"

namespace hypercircle {
namespace {

std::string text(const char* or_null) { return or_null == nullptr ? "" : or_null; }

class PluginSolver final : public Minimizer {
 public:
  PluginSolver(const hc_solver& solver, const SolverOptions& given,
               std::shared_ptr<std::mutex> turn)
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

  PluginSolver(const PluginSolver&) = delete;
  PluginSolver& operator=(const PluginSolver&) = delete;

  ~PluginSolver() override {
    if (solver_.destroy == nullptr) return;
    try {
      enter([&] { solver_.destroy(self_); });
    } catch (const SolverError&) {
      // The results are already certified, and a destructor has no one to tell.
    }
  }

  Claim minimize(Objective& objective, std::span<double> x) override {
    Bridge bridge(objective);
    int outcome = HC_FAILED;
    enter([&] { outcome = solver_.minimize(self_, bridge.problem(), x.data()); });
    bridge.rethrow();
    if (bridge.error()) fail(*bridge.error());
    if (outcome == HC_CONVERGED) return Claim::converged;
    return outcome == HC_STOPPED ? Claim::stopped : Claim::failed;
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

  [[noreturn]] void fail(std::string_view cause) const {
    throw SolverError(fmt::format("solver '{}' failed: {}", solver_.name, cause));
  }

  hc_solver solver_;
  std::shared_ptr<std::mutex> turn_;
  void* self_ = nullptr;
};

}  // namespace

SolverInfo plugin_solver(const hc_solver& solver, std::string origin,
                         std::shared_ptr<std::mutex> turn) {
  SolverInfo info{.name = solver.name,
                  .summary = text(solver.summary),
                  .l2 = (solver.flags & HC_NO_L2) == 0,
                  .linf = (solver.flags & HC_NO_LINF) == 0,
                  .thread_safe = (solver.flags & HC_THREAD_SAFE) != 0,
                  .origin = std::move(origin)};
  info.create = [solver, turn = std::move(turn)](const SolverOptions& given) {
    return std::make_unique<PluginSolver>(solver, given, turn);
  };
  for (const hc_option_info& option : std::span(solver.options, solver.option_count)) {
    info.options.push_back({option.key, text(option.default_value), text(option.summary)});
  }
  return info;
}

}  // namespace hypercircle
