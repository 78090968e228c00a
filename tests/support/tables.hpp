#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

namespace gridmate::test {

/// CSV that has no quotes, to be looked at or tampered with.
struct Csv {
  explicit Csv(const std::string& text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream cells(line + ',');
      std::vector<std::string>& row = header.empty() ? header : rows.emplace_back();
      for (std::string cell; std::getline(cells, cell, ',');) row.push_back(cell);
    }
  }

  std::string& at(std::size_t row, std::string_view column) {
    return rows.at(row).at(std::find(header.begin(), header.end(), column) - header.begin());
  }

  void keep_columns(std::size_t count) {
    header.resize(count);
    for (std::vector<std::string>& row : rows) row.resize(count);
  }

  std::string text(char separator = ',', const char* line_end = "\n") const {
    std::string all;
    const auto add = [&](const std::vector<std::string>& row) {
      for (const std::string& cell : row) all += cell + separator;
      all.replace(all.size() - 1, 1, line_end);
    };
    add(header);
    for (const std::vector<std::string>& row : rows) add(row);
    return all;
  }

  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

}  // namespace gridmate::test
