// An expression is refused with a BadArgument, or else its steps stay within their stack.

#include <array>

#include "host/label/select/compiler.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gridmate;  // NOLINT(google-build-using-namespace)
  const jobs::LabelRequest request{.per_ply = true};
  jobs::Catalogue catalogue(request);
  jobs::TestMaterial material;
  const auto load = [](const FilterStep& step) {
    return holds_characters(step.type) ? Term::words("-12.5") : Term::whole(~std::uint64_t{0});
  };
  try {
    for (const jobs::RowTest& test :
         jobs::compile_tests({reinterpret_cast<const char*>(data), size}, jobs::TestOption::kWhere,
                             catalogue, material)) {
      std::array<Term, kDeepestFilter> stack;
      passes(test.steps.data(), test.steps.data() + test.steps.size(), stack.data(), load);
    }
  } catch (const BadArgument&) {
    return 0;
  }
  return 0;
}
