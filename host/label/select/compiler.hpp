#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/rows/filter.hpp"
#include "host/label/catalogue.hpp"
#include "host/label/select/syntax.hpp"

namespace gridmate::jobs {

/// One of the tests that a row must all pass.
struct RowTest {
  std::vector<FilterStep> steps;
  Stage stage = Stage::kRead;  ///< the latest of its columns

  /// To steps that a row must pass as well.
  void append_to(std::vector<FilterStep>& others) const {
    if (!others.empty()) others.push_back({FilterStep::kRequire});
    others.insert(others.end(), steps.begin(), steps.end());
  }
};

/// What the steps of some tests refer to.
struct TestMaterial {
  std::deque<std::string> texts;
  std::vector<PiecePattern> patterns;
  std::uint32_t spelt_bytes = 0;  ///< the room for all columns that a test must spell

  FilterStep add_column(const ColumnRecipe& recipe);
};

/// `where` tests the rows of a job, and `reaches` the plies of a game that is still being played.
enum class TestOption : std::uint8_t { kWhere, kReaches };

/// Splits an expression at its outermost `and`s. Throws, with the place, if it makes no sense.
std::vector<RowTest> compile_tests(std::string_view text, TestOption option, Catalogue& catalogue,
                                   TestMaterial& material);

}  // namespace gridmate::jobs
