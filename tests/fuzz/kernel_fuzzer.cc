// Any text gives a kernel or an InputError, and a kernel's own expression parses back to it.
#include <cstdint>
#include <cstdlib>

#include "hypercircle/errors.h"
#include "hypercircle/kernel.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using hypercircle::Kernel;
  std::string expression;
  try {
    expression = Kernel::parse({reinterpret_cast<const char*>(data), size}).expression();
  } catch (const hypercircle::InputError&) {
    return 0;
  }
  if (Kernel::parse(expression).expression() != expression) std::abort();
  return 0;
}
