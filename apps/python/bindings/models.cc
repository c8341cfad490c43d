// Kernels, models, ridge fits and what can be asked of them.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "apps/python/bindings/columns.h"
#include "apps/python/bindings/convert.h"
#include "apps/python/bindings/interrupt.h"
#include "apps/python/bindings/module.h"
#include "hypercircle/hypercircle.h"

namespace hypercircle::python {
namespace {

constexpr Index kBriefSamples = 500;
constexpr Index kBriefQueries = 64;

Length length_of(const Basis& basis, const Queries& queries) {
  const bool brief = basis.distinct() <= kBriefSamples && queries.rows().rows() <= kBriefQueries;
  return brief ? Length::brief : Length::unknown;
}

Kernel function_kernel(nb::callable function, double ulps) {
  return custom_row_kernel(
      [row = share(std::move(function))](std::span<const double> x, const MatrixView& points,
                                         std::span<double> out) {
        const WithGil gil;
        // Copies, because the function may keep its arguments.
        const Matrix point = Eigen::Map<const Matrix>(x.data(), 1, std::ssize(x));
        const Vector values =
            copy(nb::cast<VectorIn>((*row)(to_numpy(point), to_numpy(Matrix(points)))));
        std::copy_n(values.begin(), std::min(values.size(), std::ssize(out)), out.begin());
      },
      ulps);
}

// The arrays belong to the basis.
nb::dict sample_arrays(const nb::pointer_and_handle<Basis>& basis) {
  nb::dict arrays;
  const auto add = [&](const char* name, const auto& values) {
    const std::array<std::size_t, 2> shape = {static_cast<std::size_t>(values.rows()),
                                              static_cast<std::size_t>(values.cols())};
    if (values.size() > 0) {
      arrays[name] = nb::ndarray<nb::numpy, const double, nb::f_contig>(
                         values.data(), values.NumDimensions, shape.data(), basis.h)
                         .cast();
    }
  };
  const Samples& samples = basis.p->samples();
  add("x", samples.x);
  add("x_low", samples.x_low);
  add("y", samples.y);
  add("sigma", samples.sigma);
  add("covariance", samples.covariance);
  return arrays;
}

Basis make_basis(nb::handle problem, const std::optional<Kernel>& kernel) {
  const double ulps = kernel ? 0 : nb::cast<double>(problem.attr("gram_ulps"));
  return interruptibly(1, [samples = to_samples(problem), limits = to_limits(problem), kernel,
                           ulps](const Execution& /*execution*/) mutable {
    if (kernel) {
      return Basis(std::move(samples), *kernel, limits);
    }
    Gram gram{std::exchange(samples.x, {}), ulps};
    return Basis(std::move(samples), std::move(gram), limits);
  });
}

HeldQueries make_queries(const MatrixIn& rows, const std::optional<MatrixIn>& low,
                         const std::optional<VectorIn>& k00, double ulps,
                         std::optional<Index> derivative, const std::optional<VectorIn>& weights,
                         const std::optional<VectorIn>& reading_scales, bool owned) {
  Queries queries = k00     ? Queries::sections(view(rows), copy(k00), ulps)
                    : owned ? Queries(view(rows))
                            : Queries::view(view(rows));
  if (low) {
    queries = queries.with_low_parts(view(*low));
  }
  if (derivative) {
    queries = queries.derivative(*derivative);
  }
  if (weights) {
    queries = queries.weighted(copy(weights));
  }
  if (reading_scales) {
    queries = queries.readings(copy(reading_scales));
  }
  return {.queries = queries, .rows = rows};
}

nb::object bound_table(const Model& model, const HeldQueries& asked, const SolverInfo& solver,
                       const Settings& settings) {
  auto work = [=](const Settings& running) {
    const Intervals intervals = bound(model, asked.queries, solver, running);
    Matrix table(intervals.size(), kResultColumns.size());
    for (Index row = 0; row < table.rows(); ++row) {
      for (Index i = 0; i < table.cols(); ++i)
        table(row, i) = kResultColumns[i].value(intervals[row]);
    }
    return table;
  };
  const Length length =
      solver.specialised ? length_of(model.basis(), asked.queries) : Length::unknown;
  return to_numpy(interruptibly(settings, std::move(work), length));
}

// The fields of a hypercircle.Witness, with a row for each query.
nb::dict witness_fields(const std::vector<Witnesses>& all, Witness Witnesses::*end, Index samples) {
  const auto scalars = [&](double Witness::*field) {
    Vector values(std::ssize(all));
    for (Index row = 0; const Witnesses& ends : all) values[row++] = ends.*end.*field;
    return to_numpy(std::move(values));
  };
  const auto vectors = [&](Vector Witness::*field) {
    Matrix values(std::ssize(all), samples);
    for (Index row = 0; const Witnesses& ends : all) values.row(row++) = ends.*end.*field;
    return to_numpy(std::move(values));
  };
  nb::dict fields;
  fields["samples"] = vectors(&Witness::samples);
  fields["samples_low"] = vectors(&Witness::samples_low);
  fields["query"] = scalars(&Witness::query);
  fields["query_low"] = scalars(&Witness::query_low);
  fields["value"] = scalars(&Witness::value);
  return fields;
}

nb::tuple both_witnesses(const Model& model, const HeldQueries& asked, const Settings& settings) {
  const std::vector<Witnesses> all = interruptibly(
      settings, [=](const Settings& running) { return witnesses(model, asked.queries, running); });
  const Index samples = model.basis().samples().y.size();
  return nb::make_tuple(witness_fields(all, &Witnesses::lower, samples),
                        witness_fields(all, &Witnesses::upper, samples));
}

}  // namespace

void bind_models(nb::module_& module) {
  using nb::arg;
  // A call that may wait for a factorisation must not hold the GIL, which a kernel may need.
  using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

  nb::dict columns;
  for (Index position = 0; const ResultColumn& column : kResultColumns) {
    columns[nb::cast(column.name)] = nb::make_tuple(position++, column.dtype);
  }
  module.attr("RESULT_COLUMNS") = columns;

  nb::enum_<Noise>(module, "Noise")
      .value("l2", Noise::l2)
      .value("linf", Noise::linf)
      .value("normal", Noise::normal);
  nb::enum_<Scope>(module, "Scope")
      .value("each", Scope::each)
      .value("all", Scope::all)
      .value("adaptive", Scope::adaptive);
  nb::enum_<Trend>(module, "Trend")
      .value("none", Trend::none)
      .value("constant", Trend::constant)
      .value("linear", Trend::linear)
      .value("quadratic", Trend::quadratic);

  nb::class_<Assumptions>(module, "Assumptions")
      .def(nb::init<double, double, Noise, double, Scope>())
      .def("guarantee", guarantee);
  module.def("spline_space", [](nb::handle problem, int order) {
    const SplineSpace space = spline_space(to_samples(problem), order);
    return nb::make_tuple(space.kernel.expression(), space.trend, space.delta_per_limit);
  });

  nb::class_<Kernel>(module, "Kernel")
      .def_static("parse", &Kernel::parse)
      .def_static("from_function", function_kernel)
      .def("__call__", [](const Kernel& kernel, const MatrixIn& x, const MatrixIn& y) {
        return to_numpy(interruptibly(
            1, [=](const Execution& /*execution*/) { return kernel(view(x), view(y)); }));
      });

  nb::class_<Basis>(module, "Basis")
      .def_static("make", make_basis, arg(), arg().none())
      .def("arrays", sample_arrays)
      .def("rank", &Basis::rank, WithoutGil());

  nb::class_<HeldQueries>(module, "Queries")
      .def_static("make", make_queries, arg(), arg().none(), arg().none(), arg(), arg().none(),
                  arg().none(), arg().none(), arg());

  nb::class_<Model>(module, "Model")
      .def_static("make",
                  [](const Basis& basis, const Assumptions& assumptions, int threads) {
                    return interruptibly(threads, [=](const Execution& execution) {
                      return Model(basis, assumptions, execution);
                    });
                  })
      .def("delta_needed",
           [](const Model& model) {
             const Bracket needed = interruptibly(
                 0, [=](const Execution& /*execution*/) { return model.delta_needed(); });
             return nb::make_tuple(needed.low, needed.high);
           })
      .def("bound", bound_table)
      .def("witnesses", both_witnesses);

  nb::class_<Ridge>(module, "Ridge")
      .def_static("make",
                  [](const Basis& basis, double rho, int threads) {
                    return interruptibly(threads, [=](const Execution& execution) {
                      return Ridge(basis, rho, execution);
                    });
                  })
      .def("misfit", &Ridge::misfit)
      .def("norm", &Ridge::norm)
      .def("assumptions",
           [](const Ridge& ridge, double alpha, Noise noise) {
             const Assumptions rule = interruptibly(0, [=](const Execution& /*execution*/) {
               return ridge.assumptions(alpha, noise);
             });
             return nb::make_tuple(rule.delta, rule.epsilon);
           })
      .def("predict", [](const Ridge& ridge, const Basis& basis, const HeldQueries& asked,
                         int threads) {
        return to_numpy(interruptibly(
            threads,
            [=](const Execution& execution) { return ridge.predict(asked.queries, execution); },
            length_of(basis, asked.queries)));
      });
}

}  // namespace hypercircle::python
