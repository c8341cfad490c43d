// Threads and interruption. Work is always cut into pieces that do not depend on the number of
// threads, so that results do not either.
#pragma once

#include <algorithm>
#include <functional>

#include "hypercircle/execution.h"
#include "hypercircle/types.h"

namespace hypercircle {

// The threads to use when `asked` for so many, where 0 asks for the default.
[[nodiscard]] int usable_threads(int asked);

// Runs `work` under the execution's thread limit and stop token.
void run_with(const Execution& execution, const std::function<void()>& work);

// Throws Interrupted if the current call's stop token has been triggered.
void checkpoint();

// Calls piece(0) to piece(count − 1), at once where there are threads.
void for_each_piece(Index count, const std::function<void(Index)>& piece);

// Calls block(first, size) for consecutive blocks that cover `count` items.
template <class Block>
void for_each_block(Index count, Index size, const Block& block) {
  for_each_piece((count + size - 1) / size,
                 [&](Index i) { block(i * size, std::min(size, count - i * size)); });
}

}  // namespace hypercircle
