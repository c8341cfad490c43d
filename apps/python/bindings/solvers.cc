// The registry's solvers, and solvers written in Python.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include "apps/python/bindings/convert.h"
#include "apps/python/bindings/module.h"
#include "apps/python/bindings/solvers_batch.h"
#include "hypercircle/hypercircle.h"

namespace hypercircle::python {
namespace {

std::span<double> numbers(Vector& vector) {
  return {vector.data(), static_cast<std::size_t>(vector.size())};
}

// Python may keep this for longer than the objective lives, or hand it to another thread.
class LentObjective {
 public:
  explicit LentObjective(Objective& objective)
      : objective_(&objective),
        dimension_(objective.dimension()),
        assisted_(objective.assisted()) {}

  void take_back() { objective_ = nullptr; }
  [[nodiscard]] Index dimension() const { return dimension_; }
  [[nodiscard]] bool assisted() const { return assisted_; }

  double value(const VectorIn& x) { return evaluate(x, {}); }

  nb::tuple value_and_gradient(const VectorIn& x) {
    Vector gradient = Vector::Zero(dimension_);
    const double value = evaluate(x, numbers(gradient));
    return nb::make_tuple(value, to_numpy(std::move(gradient)));
  }

  nb::object newton_step(const VectorIn& x) {
    Vector at = point(x);
    Vector step(dimension_);
    const bool found =
        use([&](Objective& lent) { return lent.newton_step(numbers(at), numbers(step)); });
    return found ? to_numpy(std::move(step)) : nb::none();
  }

  nb::object cones() {
    return to_python(*use([](Objective& lent) { return &lent.cones(); }));
  }

  bool should_stop() {
    return use([](Objective& lent) { return lent.should_stop(); });
  }

  [[nodiscard]] Vector point(const VectorIn& x) const {
    if (std::cmp_not_equal(x.shape(0), dimension_)) {
      throw InputError("x has " + std::to_string(x.shape(0)) + " entries, and the objective " +
                       std::to_string(dimension_));
    }
    return copy(x);
  }

 private:
  double evaluate(const VectorIn& x, std::span<double> gradient) {
    Vector at = point(x);
    return use([&](Objective& lent) { return lent.evaluate(numbers(at), gradient); });
  }

  // The GIL is released because a kernel written in Python may be called on other threads.
  template <class Call>
  std::invoke_result_t<Call, Objective&> use(Call call) {
    if (objective_ == nullptr || std::this_thread::get_id() != thread_) {
      throw std::runtime_error("an objective serves only the call and thread that it was given to");
    }
    const nb::gil_scoped_release release;
    return call(*objective_);
  }

  Objective* objective_;
  Index dimension_;
  bool assisted_;
  std::thread::id thread_ = std::this_thread::get_id();
};

class FunctionSolver : public Minimizer {
 public:
  FunctionSolver(std::string name, SharedFunction function)
      : name_(std::move(name)), function_(std::move(function)) {}

  Claim minimize(Objective& objective, std::span<double> x) override {
    const WithGil gil;
    const nb::object handle = nb::cast(LentObjective(objective));
    const std::unique_ptr<LentObjective, void (*)(LentObjective*)> lent(
        nb::inst_ptr<LentObjective>(handle), [](LentObjective* held) { held->take_back(); });
    try {
      const auto [answer, converged] = nb::cast<std::pair<VectorIn, bool>>((*function_)(handle));
      std::ranges::copy(lent->point(answer), x.begin());
      return converged ? Claim::converged : Claim::stopped;
    } catch (const nb::python_error& error) {
      throw_for_solver(name_, error);
    } catch (const InputError& error) {
      throw SolverError("solver '" + name_ + "' returned a bad result: " + error.what());
    }
  }

 private:
  std::string name_;
  SharedFunction function_;
};

SolverInfo function_solver(const std::string& name, const std::string& summary,
                           nb::callable function) {
  return {.name = name,
          .summary = summary,
          .create =
              [name, shared = share(std::move(function))](const SolverOptions& /*options*/) {
                return std::make_unique<FunctionSolver>(name, shared);
              },
          .origin = "Python"};
}

nb::dict option_defaults(const SolverInfo& solver) {
  nb::dict defaults;
  for (const OptionInfo& option : solver.options) {
    defaults[option.name.c_str()] = option.fallback;
  }
  return defaults;
}

}  // namespace

void bind_solvers(nb::module_& module) {
  nb::enum_<Coordinates>(module, "Coordinates")
      .value("auto", Coordinates::automatic)
      .value("spectral", Coordinates::spectral)
      .value("sample", Coordinates::sample);

  nb::enum_<Assist>(module, "Assist").value("full", Assist::full).value("none", Assist::none);

  nb::class_<Settings>(module, "Settings")
      .def_static("make", [](double tolerance, Coordinates coordinates, SolverOptions options,
                             int threads, Assist assist, Index intervals_in_all) {
        return Settings{.tolerance = tolerance,
                        .coordinates = coordinates,
                        .solver_options = std::move(options),
                        .execution = {.threads = threads},
                        .assist = assist,
                        .intervals_in_all = intervals_in_all};
      });

  nb::class_<LentObjective>(module, "Objective",
                            "A smooth convex function, scaled so that x = 0 is a good start.")
      .def_prop_ro("dimension", &LentObjective::dimension)
      .def_prop_ro("assisted", &LentObjective::assisted,
                   "If not, it is V itself, and should_stop knows no gap.")
      .def("value", &LentObjective::value)
      .def("value_and_gradient", &LentObjective::value_and_gradient)
      .def("newton_step", &LentObjective::newton_step, "None if the Hessian is singular.")
      .def("cones", &LentObjective::cones, "The function without smoothing, as a cone program.")
      .def("should_stop", &LentObjective::should_stop, "True once more work is wasted.");

  bind_batch(module);

  nb::class_<SolverInfo>(module, "Solver", "A solver's description.")
      .def_static("from_function", function_solver)
      .def_static("from_class", class_solver)
      .def_ro("name", &SolverInfo::name)
      .def_ro("summary", &SolverInfo::summary)
      .def_ro("origin", &SolverInfo::origin)
      .def_ro("l2", &SolverInfo::l2)
      .def_ro("linf", &SolverInfo::linf)
      .def_prop_ro("options", option_defaults)
      .def("check_options",
           [](const SolverInfo& solver, const SolverOptions& options) {
             static_cast<void>(solver.instantiate(options));
           })
      .def("__repr__", [](const SolverInfo& solver) {
        return "<solver " + solver.name + ": " + solver.summary + ">";
      });

  module.def("version", version);
  module.def("find_solver",
             [](std::string_view name, Noise noise, Coordinates coordinates, Assist assist) {
               return choose_solver(name, noise, {.coordinates = coordinates, .assist = assist});
             });
  module.def("available_solvers", [] {
    std::vector<std::string> failures;
    std::vector<SolverInfo> solvers = available_solvers(&failures);
    for (const std::string& failure : failures) {
      nb::module_::import_("warnings").attr("warn")(failure, nb::handle(PyExc_RuntimeWarning));
    }
    return solvers;
  });
  module.def("load_plugin", load_plugin);
}

}  // namespace hypercircle::python
