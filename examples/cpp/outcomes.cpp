// usage: outcomes FILE...
// Counts how the games in some files end, and then some move paths.

#include <gridmate/gridmate.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  gridmate::LabelRequest request;
  request.columns = {"outcome"};
  request.run.on_warning = [](const std::string& message) { std::cerr << message << '\n'; };

  std::map<std::string, int> games;
  gridmate::BatchReader reader = gridmate::label_files({argv + 1, argv + argc}, request);
  while (const auto batch = reader.next()) {
    for (std::size_t row = 0; row < batch->size(); ++row) {
      const gridmate::Value outcome = batch->at(row, "outcome");
      const auto* name = std::get_if<std::string_view>(&outcome);  // a bad record has none
      ++games[std::string(name != nullptr ? *name : "error")];
    }
  }
  for (const auto& [outcome, count] : games) std::cout << outcome << ' ' << count << '\n';

  std::cout << "perft(5) " << gridmate::perft(gridmate::kStartFen, 5) << '\n';
} catch (const gridmate::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
