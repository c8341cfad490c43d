// Runs a solver that may throw, crash or hang, and says what became of it.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <type_traits>

namespace hypercircle::comparison {

[[nodiscard]] std::shared_ptr<void> map_shared(std::size_t bytes);

// An array through which a trial's process hands back its results.
template <class T>
class SharedArray {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  explicit SharedArray(std::size_t size)
      : memory_(map_shared(size * sizeof(T))), items_(static_cast<T*>(memory_.get()), size) {
    std::uninitialized_value_construct(items_.begin(), items_.end());
  }
  [[nodiscard]] std::span<T> items() const { return items_; }

 private:
  std::shared_ptr<void> memory_;
  std::span<T> items_;
};

// Text of a fixed size, which can be shared too. Longer text is cut.
class Message {
 public:
  Message() = default;
  explicit Message(std::string_view text) { text.copy(letters_.data(), letters_.size() - 1); }
  [[nodiscard]] std::string text() const { return letters_.data(); }

 private:
  std::array<char, 400> letters_{};
};

// What `work` throws, other than Interrupted, or else an empty string.
[[nodiscard]] std::string failure_of(const std::function<void()>& work);

struct Ending {
  std::string failure;  // empty if the work was done
  bool timed_out = false;
};

class Trial {
 public:
  // With a timeout, the work runs in a process of its own, which is ended after that many seconds
  // without a beat(). Without one it runs here, and only exceptions are contained.
  Trial(std::optional<double> timeout, std::stop_token stop, std::function<int()> fork = {});

  // `waiting` is called here now and then.
  [[nodiscard]] Ending run(const std::function<void()>& work,
                           const std::function<void()>& waiting = {});

  // For the work to call.
  void beat() const { state().beats.store(state().beats.load(kRelaxed) + 1, kRelaxed); }

 private:
  // Beats are inside the timings, and one that is lost to a race does no harm.
  static constexpr auto kRelaxed = std::memory_order_relaxed;

  struct State {
    std::atomic<unsigned> beats;
    bool finished;
    Message failure;
  };

  [[nodiscard]] State& state() const { return state_.items().front(); }
  [[nodiscard]] Ending supervise(int child, const std::function<void()>& waiting) const;

  std::optional<double> timeout_;
  std::stop_token stop_;
  std::function<int()> fork_;
  SharedArray<State> state_{1};
};

}  // namespace hypercircle::comparison
