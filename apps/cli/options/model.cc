#include "apps/cli/options/model.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/cli/frame/progress.h"
#include "apps/cli/options/tuned.h"
#include "apps/table/text.h"
#include "hypercircle/ridge.h"

namespace hypercircle {
namespace {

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
  return {basis, assumptions, job.execution};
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
           {"epsilon", "E", "the norm of the noise is at most E"},
           {"noise", "l2|linf", "that norm is Euclidean (default), or the largest single error"},
           {"confidence", "P", "under normal noise; 0.95 by default"},
           {"scope", "each|all|adaptive", "what holds with that confidence"}}};
}

Noise read_noise(const Arguments& arguments) {
  return static_cast<Noise>(arguments.choice("noise", {"l2", "linf", "normal"}).value_or(0));
}

OptionGroup model_options() {
  OptionGroup group = assumption_options();
  group.options.insert(
      group.options.end(),
      {{"rho", "R", "instead, take epsilon from the misfit of the ridge fit with penalty R,"},
       {"alpha", "A", "and delta as A times its norm"},
       {"tune", "", "instead, estimate whichever of the kernel, delta and epsilon is not given"}});
  return group;
}

Model read_model(Job& job, Data& data, const QuerySource& queries) {
  const Arguments& arguments = job.arguments;
  for (const char* rule : {"rho", "alpha"}) {
    for (const char* other : {"delta", "epsilon", "tune"}) arguments.exclude(rule, other);
  }
  const Stopwatch stopwatch(job.quiet, fmt::format("fitting {} samples", data.samples.y.size()));
  if (arguments.has("tune")) return tuned_model(job, data, queries);
  if (arguments.has("rho") || arguments.has("alpha")) return model_from_ridge(job, data);
  const auto delta = arguments.number("delta", Sign::not_negative);
  const auto epsilon = arguments.number("epsilon", Sign::not_negative);
  const Noise noise = read_noise(arguments);
  if (!delta || !epsilon) {
    throw InputError(fmt::format(
        "{} missing. Give --delta and --epsilon, or --rho and --alpha, or --tune to estimate them",
        delta     ? "--epsilon is"
        : epsilon ? "--delta is"
                  : "the assumptions are"));
  }
  return {read_basis(arguments, data),
          {*delta, *epsilon, noise, arguments.number("confidence").value_or(0.95),
           static_cast<Scope>(arguments.choice("scope", {"each", "all", "adaptive"}).value_or(0))},
          job.execution};
}

}  // namespace hypercircle
