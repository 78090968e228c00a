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
};

/// What the steps of some tests refer to.
struct TestMaterial {
  std::vector<ColumnRecipe> columns;
  std::deque<std::string> texts;

  FilterStep add_column(ColumnRecipe recipe);
};

/// Splits an expression at its outermost `and`s. Throws, with the place, if it makes no sense.
std::vector<RowTest> compile_tests(std::string_view text, Catalogue& catalogue,
                                   TestMaterial& material);

}  // namespace gridmate::jobs
