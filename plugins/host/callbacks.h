// What the two bridges share: the way back from a plugin into the host, and C's view of cones.
#pragma once

#include <exception>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hypercircle/plugin.h"
#include "hypercircle/plugin_host.h"
#include "plugins/host/float_mode.h"

namespace hypercircle {

// Callbacks run in the floating-point modes of the constructor's caller, and never throw: after a
// failure they only ask the plugin to stop.
class Callbacks {
 public:
  // Throws what a callback could not.
  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
    if (interrupted_) throw Interrupted();
  }
  // What the plugin passed to report_error, or what was wrong with one of its calls.
  [[nodiscard]] const std::optional<std::string>& error() const { return error_; }

 protected:
  [[nodiscard]] bool failed() const { return interrupted_ || exception_ || error_; }

  // `host` is a Self. An interruption breaks nothing, so calls still go through after one, where
  // the conformance checks can count them.
  template <class Self, class Result, class Call>
  static Result guarded(void* host, Result on_failure, const Call& call) noexcept {
    if (host == nullptr) return on_failure;
    Self& self = *static_cast<Self*>(host);
    if (self.exception_ || self.error_) return on_failure;
    const FloatModeSwitch mode(self.host_mode_);
    try {
      const Result result = call(self);
      return self.interrupted_ ? on_failure : result;
    } catch (const Interrupted&) {
      self.interrupted_ = true;
    } catch (const BadCall& error) {
      self.error_ = error.what();
    } catch (...) {
      self.exception_ = std::current_exception();
    }
    return on_failure;
  }

  template <class Self>
  static void report_error(void* host, const char* message) noexcept {
    guarded<Self>(host, 0, [&](Self& self) {
      self.error_ = message == nullptr ? "no reason given" : message;
      return 0;
    });
  }

 private:
  FloatModeGuard host_mode_;
  bool interrupted_ = false;
  std::exception_ptr exception_;
  std::optional<std::string> error_;
};

// An array that a plugin must pass.
template <class T>
std::span<T> required(const char* name, T* array, std::size_t size) {
  if (array == nullptr && size > 0) throw BadCall(std::string(name) + " is null");
  return {array, size};
}

inline Claim to_claim(int outcome) {
  if (outcome == HC_CONVERGED) return Claim::converged;
  return outcome == HC_STOPPED ? Claim::stopped : Claim::failed;
}

// A cone program as C reads it. The program must outlive it.
class ConeView {
 public:
  explicit ConeView(const ConeProgram& program)
      : sizes_(program.cones.begin(), program.cones.end()) {
    const auto size = [](Index index) { return static_cast<std::size_t>(index); };
    entries_.reserve(program.a.size());
    for (const auto& [row, column, value] : program.a) {
      entries_.push_back({size(row), size(column), value});
    }
    cones_ = {.variables = size(program.cost.size()),
              .rows = size(program.b.size()),
              .entry_count = entries_.size(),
              .nonnegative = size(program.nonnegative),
              .cone_count = sizes_.size(),
              .cost = program.cost.data(),
              .constant = program.constant,
              .entries = entries_.data(),
              .b = program.b.data(),
              .cone_sizes = sizes_.data()};
  }
  ConeView(const ConeView&) = delete;
  ConeView& operator=(const ConeView&) = delete;

  [[nodiscard]] const hc_cones* get() const { return &cones_; }

 private:
  std::vector<std::size_t> sizes_;
  std::vector<hc_entry> entries_;
  hc_cones cones_{};
};

}  // namespace hypercircle
