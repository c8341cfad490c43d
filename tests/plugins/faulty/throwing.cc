// Solvers that throw, and one that throws only if the host breaks its side of the contract.
#include <hypercircle/plugin_adapter.h>

#include <cmath>
#include <vector>

namespace {

namespace plugin = hypercircle::plugin;

struct Throwing {
  static constexpr plugin::About about{.name = "throwing", .thread_safe = true};
  static hc_outcome minimize(const plugin::Problem& /*problem*/, std::span<double> /*x*/) {
    throw std::runtime_error("out of ideas");
  }
};

// At any x, each cone's first variable can be raised until its cone is tight. The program's cost is
// then V without smoothing, which the smoothed value exceeds only a little.
struct ConeReader {
  static constexpr plugin::About about{.name = "cone_reader", .linf = false};

  static double cost_at(const hc_cones& cones, std::span<const double> x) {
    std::vector<double> v(x.begin(), x.end());
    v.resize(cones.variables);
    std::vector<double> rows(cones.b, cones.b + cones.rows);
    const std::span entries(cones.entries, cones.entry_count);
    for (const hc_entry& entry : entries) rows.at(entry.row) += entry.value * v.at(entry.column);
    std::size_t head = cones.nonnegative;
    for (const std::size_t size : std::span(cones.cone_sizes, cones.cone_count)) {
      double norm = 0;
      for (std::size_t i = 1; i < size; ++i) norm = std::hypot(norm, rows.at(head + i));
      for (const hc_entry& entry : entries) {
        if (entry.row == head) v.at(entry.column) = (norm - rows[head]) / entry.value;
      }
      head += size;
    }
    double cost = cones.constant;
    for (std::size_t i = 0; i < v.size(); ++i) cost += cones.cost[i] * v[i];
    return cost;
  }

  static hc_outcome minimize(const plugin::Problem& problem, std::span<double> x) {
    const std::vector<double> far(x.size(), 3);
    const double value = problem.evaluate(far);
    if (!(std::abs(cost_at(*problem.cones(), far) - value) < 1e-2 * value)) {
      throw std::runtime_error("the cone program is another function");
    }
    return HC_STOPPED;
  }
};

// Without the adapter, nothing stops an exception at the boundary.
hc_outcome leak(void* /*self*/, const hc_problem* /*problem*/, double* /*x*/) { throw 42; }

constexpr std::array kSolvers{
    plugin::detail::describe<Throwing>(), plugin::detail::describe<ConeReader>(),
    hc_solver{"leaking", "", nullptr, leak, nullptr, nullptr, 0, 0, nullptr, nullptr}};

}  // namespace

const hc_plugin* hypercircle_plugin() {
  static constexpr hc_plugin plugin{HC_ABI_VERSION, sizeof(hc_plugin), sizeof(hc_solver),
                                    kSolvers.data(), kSolvers.size()};
  return &plugin;
}
