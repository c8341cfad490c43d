// A class that derives from the library's Solver or Minimizer, as a plugin.
//
//   struct Mine : hypercircle::Solver {
//     static constexpr hypercircle::plugin::About about{.name = "mine"};
//     ...
//   };
//   HYPERCIRCLE_CLASS_PLUGIN(Mine)
//
// Options are declared as in plugin_adapter.h, and the constructor may take plugin::Options or
// SolverOptions. Link the plugin to hypercircle::hypercircle. C++ objects cross this boundary, so
// only the version of the library that it was built for accepts it.
#pragma once

#include "hypercircle/minimizer.h"
#include "hypercircle/plugin_adapter.h"

#ifndef HYPERCIRCLE_HEADERS_VERSION
#error "Use hypercircle_add_plugin, or define HYPERCIRCLE_HEADERS_VERSION as the version in quotes"
#endif

// The choices of standard library that change the layout of its containers.
#if defined(_LIBCPP_VERSION)
#define HYPERCIRCLE_CONTAINERS "libc++"
#elif defined(_GLIBCXX_DEBUG)
#define HYPERCIRCLE_CONTAINERS "libstdc++ in debug mode"
#elif _GLIBCXX_USE_CXX11_ABI
#define HYPERCIRCLE_CONTAINERS "libstdc++"
#else
#define HYPERCIRCLE_CONTAINERS "libstdc++ with its old ABI"
#endif
#define HYPERCIRCLE_QUOTE_(text) #text
#define HYPERCIRCLE_QUOTE(text) HYPERCIRCLE_QUOTE_(text)

namespace hypercircle::plugin {

// All that must agree between a class and the library that loads it.
constexpr const char* kLibrary =
    "hypercircle " HYPERCIRCLE_HEADERS_VERSION " (" HYPERCIRCLE_CONTAINERS
    ", Eigen " HYPERCIRCLE_QUOTE(EIGEN_WORLD_VERSION) "." HYPERCIRCLE_QUOTE(
        EIGEN_MAJOR_VERSION) ")";

namespace detail {

template <class Class>
Solver* construct(std::span<const hc_option> options) {
  if constexpr (std::is_constructible_v<Class, const Options&>) {
    return new Class(Options(options));
  } else if constexpr (std::is_constructible_v<Class, const SolverOptions&>) {
    SolverOptions given;
    for (const hc_option& option : options) given.emplace(option.key, option.value);
    return new Class(given);
  } else {
    return new Class();
  }
}

template <class Class>
constexpr hc_solver describe_class() {
  hc_solver solver = introduce<Class>();
  solver.library = kLibrary;
  solver.create = [](const hc_option* options, std::size_t count,
                     hc_error* error) noexcept -> void* {
    try {
      return construct<Class>({options, count});
    } catch (...) {
      return refuse(*error);
    }
  };
  return solver;
}

template <class... Classes>
constexpr std::array kClasses{describe_class<Classes>()...};

}  // namespace detail
}  // namespace hypercircle::plugin

// Exports one or more such classes. Use it once in a plugin, outside any namespace.
#define HYPERCIRCLE_CLASS_PLUGIN(...)                          \
  const hc_plugin* hypercircle_plugin() {                      \
    return hypercircle::plugin::detail::descriptor<            \
        hypercircle::plugin::detail::kClasses<__VA_ARGS__>>(); \
  }
