// What the core alone needs of threads, beyond the public header.
#pragma once

#include <functional>
#include <memory>

#include "hypercircle/parallel.h"

namespace hypercircle {

// Runs `work` under the current thread limit, but deaf to the stop token.
void without_stopping(const std::function<void()>& work);

// Runs some work once, unless it throws. Threads that arrive meanwhile help with its pieces.
class Once {
 public:
  Once();
  ~Once();
  void operator()(const std::function<void()>& work) const;

 private:
  struct Flag;
  std::unique_ptr<Flag> flag_;
};

}  // namespace hypercircle
