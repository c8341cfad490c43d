#include "apps/cli/options/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "apps/cli/frame/progress.h"
#include "apps/cli/options/tuned.h"
#include "apps/table/text.h"
#include "hypercircle/ridge.h"
#include "hypercircle/spline.h"

namespace hypercircle {
namespace {

// In the order of the derivative that each limits.
constexpr std::array kLimitOptions{"slope", "curvature"};

// Everything but delta and epsilon.
Assumptions read_noise_kind(const Arguments& arguments) {
  Assumptions assumed;
  assumed.noise =
      static_cast<Noise>(arguments.choice("noise", {"l2", "linf", "normal"}).value_or(0));
  for (const char* option : {"confidence", "scope"}) {
    if (assumed.noise == Noise::normal || !arguments.has(option)) continue;
    arguments.reject(option, fmt::format("needs --noise normal. Under {} noise, every interval "
                                         "holds with certainty",
                                         name(assumed.noise)));
  }
  assumed.confidence = arguments.number("confidence").value_or(assumed.confidence);
  if (assumed.confidence <= 0 || assumed.confidence >= 1) {
    arguments.reject("confidence", "must lie between 0 and 1, such as 0.95");
  }
  assumed.scope =
      static_cast<Scope>(arguments.choice("scope", {"each", "all", "adaptive"}).value_or(0));
  return assumed;
}

Assumptions with_bounds(const Arguments& arguments, double delta, double epsilon) {
  Assumptions assumed = read_noise_kind(arguments);
  assumed.delta = delta;
  assumed.epsilon = epsilon;
  return assumed;
}

Model model_from_limit(Job& job, Data& data, int order) {
  const Arguments& arguments = job.arguments;
  const char* option = kLimitOptions.at(order - 1);
  for (const char* other : {"kernel", "delta", "trend", "rho", "alpha", "tune"}) {
    if (!arguments.has(other)) continue;
    arguments.reject(
        option,
        fmt::format("stands for the kernel, delta and the trend, so it takes no --{}", other));
  }
  arguments.exclude(option, "log");
  if (read_noise_kind(arguments).scope == Scope::adaptive) {
    arguments.reject(option, "leaves a trend unlimited, which the scope adaptive cannot take");
  }
  const double limit = arguments.number(option, Sign::not_negative).value_or(0);
  const auto epsilon = arguments.number("epsilon", Sign::not_negative);
  if (!epsilon) arguments.reject(option, "needs --epsilon, the size of the noise");
  const SplineSpace space =
      arguments.blame(option, [&] { return spline_space(data.samples, order); });
  job.limit = {option, space.delta_per_limit};
  job.summary.push_back(fmt::format("the root mean square {} across the samples is at most {}",
                                    option, format_number(limit)));
  data.samples.trend = space.trend;
  return {Basis(std::move(data.samples), space.kernel, read_limits(arguments)),
          with_bounds(arguments, limit * space.delta_per_limit, *epsilon), job.execution};
}

Model model_from_ridge(Job& job, Data& data) {
  const Arguments& arguments = job.arguments;
  const auto rho = arguments.number("rho", Sign::not_negative);
  const auto alpha = arguments.number("alpha", Sign::positive);
  if (!rho || !alpha) throw InputError("--rho and --alpha must be given together");
  const Noise noise = read_noise(arguments);
  const Basis basis = read_basis(arguments, data);
  const Assumptions assumptions = Ridge(basis, *rho, job.execution).assumptions(*alpha, noise);
  job.summary.push_back(fmt::format("from the ridge fit: delta {}, epsilon {}",
                                    format_number(assumptions.delta),
                                    format_number(assumptions.epsilon)));
  return {basis, with_bounds(arguments, assumptions.delta, assumptions.epsilon), job.execution};
}

}  // namespace

OptionGroup kernel_options() {
  std::string help = "sums and products of positive numbers and";
  for (const KernelFamilyInfo& family : kernel_families())
    help += fmt::format(" {},", family.usage);
  help += " such as '4*gaussian(6) + constant'";
  return {"Kernel",
          {{"kernel", "EXPR", help},
           {"max-memory", "SIZE",
            "for factorisations, such as 500M or 4G (default: half of the "
            "machine's)"}}};
}

std::optional<Kernel> read_kernel(const Arguments& arguments) {
  const auto expression = arguments.text("kernel");
  if (!expression) return std::nullopt;
  return arguments.blame("kernel", [&] { return Kernel::parse(*expression); });
}

Limits read_limits(const Arguments& arguments) {
  const auto size = arguments.text("max-memory");
  if (!size) return {};
  const std::size_t split = std::min(size->size(), size->find_first_not_of("0123456789.e+"));
  const auto count = parse_number(size->substr(0, split));
  const std::string unit =
      size->substr(std::min(size->size(), size->find_first_not_of(' ', split)));
  double scale = 1;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    for (const char* suffix : {"", "B", "iB"}) {
      if (!count || !equal_ignoring_case(unit, prefix + suffix)) continue;
      const double bytes = *count * scale;
      if (bytes >= 0x1p20 && bytes <= 0x1p60)
        return {.max_memory = static_cast<std::size_t>(bytes)};
    }
    scale *= 1024;
  }
  arguments.reject("max-memory", "must be a size of at least 1M, such as 500M or 4G");
}

Basis read_basis(const Arguments& arguments, Data& data) {
  const auto kernel = read_kernel(arguments);
  if (!kernel) {
    throw InputError(
        "--kernel is missing. Give one such as 'matern52(0.6)'; 'hypercircle tune DATA' suggests "
        "one");
  }
  return {std::move(data.samples), *kernel, read_limits(arguments)};
}

std::string rank_phrase(const Basis& basis) {
  return basis.rank() > 0 ? fmt::format("rank {}, ", basis.rank()) : "";
}

OptionGroup assumption_options() {
  return {"Assumptions",
          {{"delta", "D", "the norm of f - offset, in the kernel's space, is at most D"},
           {"epsilon", "E", "the size of the noise is at most E"},
           {"noise", "l2|linf|normal",
            "that size is the errors' Euclidean norm (default), the largest error, or the "
            "deviation of independent normal errors"},
           {"confidence", "P",
            "under normal noise, the chance that the intervals hold (default: 0.95)"},
           {"scope", "each|all|adaptive",
            "that chance is for each interval (default), for all of this run's at once, or for "
            "every point even if earlier readings chose the inputs"}}};
}

Noise read_noise(const Arguments& arguments) { return read_noise_kind(arguments).noise; }

OptionGroup model_options() {
  OptionGroup group = assumption_options();
  group.options.insert(
      group.options.end(),
      {{"slope", "C",
        "in place of a kernel and delta, for one input: the root mean square of f' across the "
        "samples is at most C"},
       {"curvature", "C", "the same for f''"},
       {"rho", "R", "instead, take epsilon from the misfit of the ridge fit with penalty R,"},
       {"alpha", "A", "and delta as A times its norm"},
       {"tune", "", "instead, estimate whichever of the kernel, delta and epsilon is not given"}});
  return group;
}

Model read_model(Job& job, Data& data, const QuerySource& queries) {
  const Arguments& arguments = job.arguments;
  arguments.exclude("slope", "curvature");
  for (const char* rule : {"rho", "alpha"}) {
    for (const char* other : {"delta", "epsilon", "tune"}) arguments.exclude(rule, other);
  }
  const Stopwatch stopwatch(job.quiet, fmt::format("fitting {} samples", data.samples.y.size()));
  for (const int order : {1, 2}) {
    if (arguments.has(kLimitOptions.at(order - 1))) return model_from_limit(job, data, order);
  }
  if (arguments.has("tune")) return tuned_model(job, data, queries);
  if (arguments.has("rho") || arguments.has("alpha")) return model_from_ridge(job, data);
  const auto delta = arguments.number("delta", Sign::not_negative);
  const auto epsilon = arguments.number("epsilon", Sign::not_negative);
  if (!delta || !epsilon) {
    throw InputError(
        fmt::format("{} missing. Give --epsilon with --delta, --slope or --curvature; or --rho and "
                    "--alpha; or --tune to estimate them",
                    delta     ? "--epsilon is"
                    : epsilon ? "--delta is"
                              : "the assumptions are"));
  }
  return {read_basis(arguments, data), with_bounds(arguments, *delta, *epsilon), job.execution};
}

}  // namespace hypercircle
