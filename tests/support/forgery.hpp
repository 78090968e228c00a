#pragma once

#include <string>

#include "host/system/checksum.hpp"

namespace gridmate::test {

/// A journal whose last entry counts one more, under a checksum that fits.
inline std::string with_last_figure_raised(const std::string& journal) {
  const std::size_t line = journal.rfind('\n', journal.size() - 2) + 1;
  const std::string entry = journal.substr(line, journal.rfind(' ') - line);
  const std::size_t figure = entry.rfind(' ') + 1;
  const std::string raised = std::to_string(std::stoull(entry.substr(figure)) + 1);
  return journal.substr(0, line) + system::sealed(entry.substr(0, figure) + raised) + '\n';
}

}  // namespace gridmate::test
