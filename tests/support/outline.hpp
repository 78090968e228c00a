#pragma once

#include "tests/support/catch.hpp"
#include "tests/support/records.hpp"

namespace gridmate::test {

inline std::string_view code_of(std::string_view cell) { return cell.substr(0, cell.find(':')); }

/// For each record, its error's code, or else its plies and its warning's code. It also checks that
/// they do not depend on where the text is cut.
inline std::vector<std::string> outline(std::string_view text,
                                        const formats::ReadOptions& options = {}) {
  CHECK(reads_the_same_in_pieces(text, options));
  std::vector<std::string> words;
  for (const ReadRecord& record : read_records(text, options)) {
    std::string word(code_of(record.error));
    if (word.empty()) word = std::to_string(record.tokens.size());
    words.push_back(record.warning.empty() ? word
                                           : word.append(" ").append(code_of(record.warning)));
  }
  return words;
}

}  // namespace gridmate::test
