#include "apps/python/bindings/solvers_batch.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <stdexcept>
#include <thread>
#include <utility>

#include "hypercircle/plugin_host.h"

namespace hypercircle::python {
namespace {

using namespace nb::literals;
using std::size_t;

std::span<const double> numbers(const Vector& vector) {
  return {vector.data(), static_cast<size_t>(vector.size())};
}

// A copy, so that Python can neither change the library's numbers nor outlive them.
nb::object array(std::span<const double> values) {
  return to_numpy(Vector(Eigen::Map<const Vector>(values.data(), std::ssize(values))));
}

nb::object array_or_none(std::span<const double> values) {
  return values.empty() ? nb::none() : array(values);
}

nb::object index_array(std::span<const Index> values) {
  // With no owner, the numbers are copied.
  return nb::ndarray<nb::numpy, const Index>(values.data(), {values.size()})
      .cast(nb::rv_policy::copy);
}

// Python's dataclasses take their fields by name.
template <class... Named>
nb::object fields(Named&&... named) {
  return nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(std::forward<Named>(named)...);
}

template <class... Named>
nb::object verdict(const Certificate& certificate, Named&&... more) {
  return fields("bound"_a = certificate.bound, "gap"_a = certificate.gap, "ok"_a = certificate.ok,
                std::forward<Named>(more)...);
}

// Python may keep this for longer than the batch lives, or hand it to another thread.
class LentBatch {
 public:
  explicit LentBatch(CheckedBatch& batch) : batch_(&batch) {}

  void take_back() { batch_ = nullptr; }

  size_t size() { return use(&CheckedBatch::size); }
  bool continues() { return use(&CheckedBatch::continues); }

  template <auto member>
  auto ask(size_t number) {
    return use([&](CheckedBatch& batch) { return (batch.problem(number).*member)(); });
  }

  nb::object start(size_t number) { return to_numpy(ask<&DualProblem::start>(number)); }

  double value(size_t number, const VectorIn& c, double smoothing) {
    return use(&CheckedBatch::evaluate, number, numbers(copy(c)), smoothing, nullptr);
  }

  nb::tuple value_and_gradient(size_t number, const VectorIn& c, double smoothing) {
    Vector gradient;
    const double value =
        use(&CheckedBatch::evaluate, number, numbers(copy(c)), smoothing, &gradient);
    return nb::make_tuple(value, to_numpy(std::move(gradient)));
  }

  nb::object scaling(size_t number, const VectorIn& c, double smoothing) {
    return to_numpy(use(&CheckedBatch::scaling, number, numbers(copy(c)), smoothing));
  }

  nb::object newton_step(size_t number, const VectorIn& c, double smoothing) {
    Vector step;
    const bool found = use(&CheckedBatch::newton_step, number, numbers(copy(c)), smoothing, step);
    return found ? to_numpy(std::move(step)) : nb::none();
  }

  nb::object cones(size_t number, const VectorIn& origin, const VectorIn& steps, double unit) {
    return to_python(
        use(&CheckedBatch::cones, number, numbers(copy(origin)), numbers(copy(steps)), unit));
  }

  nb::object certify(size_t number, const VectorIn& c) {
    return verdict(use(&CheckedBatch::certify, number, numbers(copy(c))));
  }

  void propose(size_t number, const VectorIn& c) {
    use(&CheckedBatch::propose, number, numbers(copy(c)));
  }

  void report(size_t number, Claim claim, int evaluations) {
    use(&CheckedBatch::report, number, claim, evaluations);
  }

  nb::object spectral_form(size_t number) {
    const SpectralForm* const form = ask<&DualProblem::spectral_form>(number);
    if (form == nullptr) return nb::none();
    const SpectralData data = use([&](CheckedBatch& /*batch*/) { return form->data(); });
    return fields("s"_a = array(data.s), "d"_a = array(data.d), "a"_a = array(data.a),
                  "p2"_a = data.p2, "delta"_a = data.delta, "epsilon"_a = data.epsilon,
                  "centre"_a = array_or_none(data.centre), "centre_norm"_a = data.centre_norm,
                  "centre_misfit"_a = data.centre_misfit, "penalty"_a = data.penalty);
  }

  nb::object propose_spectral(size_t number, const std::optional<VectorIn>& z,
                              const std::optional<VectorIn>& w, double t) {
    const SpectralVerdict found =
        use(&CheckedBatch::propose_spectral, number, numbers(copy(z)), numbers(copy(w)), t);
    return verdict(found.certificate, "norm_excess"_a = found.norm_excess,
                   "misfit_excess"_a = found.misfit_excess);
  }

  nb::object kernel_form(size_t number) {
    const bool rounded = ask<&DualProblem::kernel_form>(number) == nullptr;
    const std::optional<KernelData<double>> data = use(&CheckedBatch::kernel_data, number);
    if (!data) return nb::none();
    Vector start_c(data->start_c.size());
    std::ranges::transform(data->start_c, start_c.begin(), &DoubleDouble::hi);
    return fields("k"_a = array(data->k), "k00"_a = data->k00, "delta"_a = data->delta,
                  "middle"_a = array(data->middle), "radius"_a = array(data->radius),
                  "own"_a = data->own, "scale"_a = data->scale, "scales"_a = array(data->scales),
                  "least_room"_a = data->least_room, "sensitivity"_a = data->sensitivity,
                  "start_samples"_a = index_array(data->start_samples),
                  "start_c"_a = to_numpy(std::move(start_c)), "rounded"_a = rounded);
  }

  nb::object column(size_t number, size_t sample) {
    return array(use(&CheckedBatch::column, number, sample));
  }

  nb::object propose_sparse(size_t number, const std::vector<size_t>& samples, const VectorIn& c,
                            double tau, bool with_query) {
    const KernelVerdict<double> found =
        use(&CheckedBatch::propose_sparse, number, samples, numbers(copy(c)), tau, with_query);
    return verdict(found.certificate, "values"_a = array_or_none(found.values),
                   "gauges"_a = array_or_none(found.gauges),
                   "largest_gauge"_a = found.largest_gauge);
  }

 private:
  // The GIL is released because a kernel written in Python may be called on other threads.
  template <class Call, class... Arguments>
  std::invoke_result_t<Call, CheckedBatch&, Arguments...> use(Call call, Arguments&&... arguments) {
    if (batch_ == nullptr || std::this_thread::get_id() != thread_) {
      throw std::runtime_error("a batch serves only the call and thread that it was given to");
    }
    const nb::gil_scoped_release release;
    return std::invoke(call, *batch_, std::forward<Arguments>(arguments)...);
  }

  CheckedBatch* batch_;
  std::thread::id thread_ = std::this_thread::get_id();
};

class ClassSolver final : public ForeignSolver {
 public:
  ClassSolver(std::string name, const nb::callable& create) : name_(std::move(name)) {
    const WithGil gil;
    try {
      instance_ = share(nb::cast<nb::callable>(create()));
    } catch (const nb::python_error& error) {
      throw_for_solver(name_, error);
    }
  }

 private:
  void solve_checked(CheckedBatch& batch) override {
    const WithGil gil;
    const nb::object handle = nb::cast(LentBatch(batch));
    const std::unique_ptr<LentBatch, void (*)(LentBatch*)> lent(
        nb::inst_ptr<LentBatch>(handle), [](LentBatch* held) { held->take_back(); });
    try {
      (*instance_)(handle);
    } catch (const nb::python_error& error) {
      throw_for_solver(name_, error);
    }
  }

  std::string name_;
  SharedFunction instance_;
};

}  // namespace

void throw_for_solver(const std::string& name, const nb::python_error& error) {
  if (error.matches(PyExc_KeyboardInterrupt)) throw Interrupted();
  throw SolverError("solver '" + name + "' raised an exception:\n" + error.what());
}

nb::object to_python(const ConeProgram& program) {
  std::vector<Index> rows, columns;
  Vector values(program.a.size());
  for (const ConeProgram::Entry& entry : program.a) {
    values[std::ssize(rows)] = entry.value;
    rows.push_back(entry.row);
    columns.push_back(entry.column);
  }
  return nb::module_::import_("hypercircle.problems")
      .attr("Cones")("cost"_a = to_numpy(program.cost), "constant"_a = program.constant,
                     "rows"_a = index_array(rows), "columns"_a = index_array(columns),
                     "values"_a = to_numpy(std::move(values)), "b"_a = to_numpy(program.b),
                     "nonnegative"_a = program.nonnegative, "sizes"_a = program.cones);
}

SolverInfo class_solver(const std::string& name, const std::string& summary, nb::callable create,
                        bool l2, bool linf, bool specialised) {
  return {.name = name,
          .summary = summary,
          .create =
              [name, shared = share(std::move(create))](const SolverOptions& /*options*/) {
                return std::make_unique<ClassSolver>(name, *shared);
              },
          .l2 = l2,
          .linf = linf,
          .specialised = specialised,
          .origin = "Python"};
}

void bind_batch(nb::module_& module) {
  nb::enum_<Claim>(module, "Claim")
      .value("converged", Claim::converged)
      .value("stopped", Claim::stopped)
      .value("failed", Claim::failed);

  nb::class_<LentBatch>(module, "Batch")
      .def("size", &LentBatch::size)
      .def("continues", &LentBatch::continues)
      .def("wanted", &LentBatch::ask<&DualProblem::wanted>)
      .def("dimension", &LentBatch::ask<&DualProblem::dimension>)
      .def("tolerance", &LentBatch::ask<&DualProblem::tolerance>)
      .def("scale", &LentBatch::ask<&DualProblem::scale>)
      .def("allowed_gap", &LentBatch::ask<&DualProblem::allowed_gap>)
      .def("start", &LentBatch::start)
      .def("value", &LentBatch::value)
      .def("value_and_gradient", &LentBatch::value_and_gradient)
      .def("scaling", &LentBatch::scaling)
      .def("newton_step", &LentBatch::newton_step)
      .def("cones", &LentBatch::cones)
      .def("certify", &LentBatch::certify)
      .def("propose", &LentBatch::propose)
      .def("report", &LentBatch::report)
      .def("spectral_form", &LentBatch::spectral_form)
      .def("propose_spectral", &LentBatch::propose_spectral, "number"_a, "z"_a.none(), "w"_a.none(),
           "t"_a)
      .def("kernel_form", &LentBatch::kernel_form)
      .def("column", &LentBatch::column)
      .def("propose_sparse", &LentBatch::propose_sparse);
}

}  // namespace hypercircle::python
