// A plugin's solver as an ordinary C++ class. This header needs no library.
//
//   struct Mine {
//     static constexpr hypercircle::plugin::About about{.name = "mine"};
//     static constexpr std::array options{hc_option_info{"steps", "100", "..."}};  // optional
//     explicit Mine(const hypercircle::plugin::Options& given);                    // optional
//     hc_outcome minimize(const hypercircle::plugin::Problem& problem, std::span<double> x);
//   };
//   HYPERCIRCLE_PLUGIN(Mine)
//
// In place of minimize it may have
//
//     void solve_batch(const hypercircle::plugin::Batch& batch);
//
// What the class throws becomes an error of the user's call.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "hypercircle/plugin.h"
#include "hypercircle/plugin_batch.h"

namespace hypercircle::plugin {

struct About {
  const char* name;
  const char* summary = "";
  bool thread_safe = false;  // separate instances may run at once
  bool l2 = true;
  bool linf = true;
  bool specialised = false;  // it works on a spectral or kernel form, not on V in any coordinates
};

// hc_problem, which has the contracts. No member throws.
class Problem {
 public:
  explicit Problem(const hc_problem& problem) : problem_(&problem) {}

  [[nodiscard]] std::size_t dimension() const { return problem_->dimension; }
  double evaluate(std::span<const double> x, std::span<double> gradient = {}) const {
    return problem_->evaluate(problem_->host, x.data(),
                              gradient.empty() ? nullptr : gradient.data());
  }
  [[nodiscard]] bool newton_step(std::span<const double> x, std::span<double> step) const {
    return problem_->newton_step(problem_->host, x.data(), step.data()) != 0;
  }
  [[nodiscard]] const hc_cones* cones() const { return problem_->cones(problem_->host); }
  [[nodiscard]] bool should_stop() const { return problem_->should_stop(problem_->host) != 0; }
  [[nodiscard]] bool assisted() const {
    return problem_->struct_size <= offsetof(hc_problem, assisted) || problem_->assisted != 0;
  }

 private:
  const hc_problem* problem_;
};

// The declared options' values, valid during the constructor. A bad one throws a message naming it.
class Options {
 public:
  explicit Options(std::span<const hc_option> options) : options_(options) {}

  [[nodiscard]] std::string_view text(std::string_view key) const {
    for (const hc_option& option : options_) {
      if (option.key == key) return option.value;
    }
    throw std::invalid_argument("no option '" + std::string(key) + "' is declared");
  }

  // An integer or a double, as the limits are.
  template <class Number>
  [[nodiscard]] Number number(std::string_view key, Number low, Number high) const {
    const std::string_view given = text(key);
    const char* const last = given.data() + given.size();
    Number value{};
    const auto [end, error] = std::from_chars(given.data(), last, value);
    if (error == std::errc() && end == last && value >= low && value <= high) return value;
    refuse(key, std::string(std::is_integral_v<Number> ? "a whole number" : "a number") + " from " +
                    spell(low) + " to " + spell(high));
  }

  template <class Value>
  [[nodiscard]] Value choice(
      std::string_view key,
      std::initializer_list<std::pair<std::string_view, Value>> choices) const {
    std::string names;
    for (const auto& [name, value] : choices) {
      if (name == text(key)) return value;
      names += (names.empty() ? "one of " : ", ") + std::string(name);
    }
    refuse(key, names);
  }

 private:
  template <class Number>
  static std::string spell(Number number) {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
  }

  [[noreturn]] void refuse(std::string_view key, const std::string& wanted) const {
    throw std::invalid_argument("option " + std::string(key) + "=" + std::string(text(key)) +
                                " must be " + wanted);
  }

  std::span<const hc_option> options_;
};

namespace detail {

// Call it inside a handler.
inline const char* current_message() noexcept {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an unknown exception";
  }
}

// What create returns from a handler.
inline void* refuse(hc_error& error) noexcept {
  std::snprintf(error.message, sizeof error.message, "%s", current_message());
  return nullptr;
}

template <class Solver>
void* create(const hc_option* options, std::size_t count, hc_error* error) noexcept {
  try {
    if constexpr (std::is_constructible_v<Solver, const Options&>) {
      return new Solver(Options({options, count}));
    } else {
      return new Solver();
    }
  } catch (...) {
    return refuse(*error);
  }
}

template <class Solver>
hc_outcome minimize(void* self, const hc_problem* problem, double* x) noexcept {
  try {
    Problem wrapped(*problem);
    return static_cast<Solver*>(self)->minimize(wrapped, std::span(x, problem->dimension));
  } catch (...) {
    problem->report_error(problem->host, current_message());
    return HC_FAILED;
  }
}

template <class Solver>
void solve_batch(void* self, const hc_batch* batch) noexcept {
  try {
    Batch wrapped(*batch);
    static_cast<Solver*>(self)->solve_batch(wrapped);
  } catch (const Stopped&) {
    // The host knows why.
  } catch (...) {
    batch->report_error(batch->host, current_message());
  }
}

// All but the functions.
template <class Solver>
constexpr hc_solver introduce() {
  constexpr About about = Solver::about;
  hc_solver solver{};
  solver.name = about.name;
  solver.summary = about.summary;
  if constexpr (requires { std::span<const hc_option_info>(Solver::options); }) {
    const std::span<const hc_option_info> options = Solver::options;
    solver.options = options.data();
    solver.option_count = options.size();
  }
  solver.flags = (about.thread_safe ? HC_THREAD_SAFE : 0) | (about.l2 ? 0 : HC_NO_L2) |
                 (about.linf ? 0 : HC_NO_LINF) | (about.specialised ? HC_SPECIALISED : 0);
  return solver;
}

template <class Solver>
constexpr hc_solver describe() {
  hc_solver solver = introduce<Solver>();
  solver.create = create<Solver>;
  solver.destroy = [](void* self) noexcept { delete static_cast<Solver*>(self); };
  if constexpr (requires(Solver & self, Batch & batch) { self.solve_batch(batch); }) {
    solver.solve_batch = solve_batch<Solver>;
  } else {
    solver.minimize = minimize<Solver>;
  }
  return solver;
}

template <class... Solvers>
constexpr std::array kDescriptions{describe<Solvers>()...};

template <const auto& solvers>
const hc_plugin* descriptor() {
  static constexpr hc_plugin plugin{HC_ABI_VERSION, sizeof(hc_plugin), sizeof(hc_solver),
                                    solvers.data(), solvers.size()};
  return &plugin;
}

}  // namespace detail
}  // namespace hypercircle::plugin

// Exports one or more solver classes. Use it once in a plugin, outside any namespace.
#define HYPERCIRCLE_PLUGIN(...)                                     \
  const hc_plugin* hypercircle_plugin() {                           \
    return hypercircle::plugin::detail::descriptor<                 \
        hypercircle::plugin::detail::kDescriptions<__VA_ARGS__>>(); \
  }
