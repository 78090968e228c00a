#include "host/formats/tables/game_lines.hpp"

#include "host/formats/records/record_lines.hpp"
#include "host/formats/tables/table_format.hpp"

namespace gridmate::formats {
namespace {

class GameLinesFormat final : public TableFormat {
 public:
  using TableFormat::TableFormat;

  Cells gather(std::string_view text) const override {
    Cells rows = empty_cells();
    std::uint32_t lines = 0;
    for_each_record_line(rows, lines, text, [&](std::string_view content, std::uint32_t line) {
      if (content.size() > 1 && content.starts_with('"') && content.ends_with('"'))
        content = content.substr(1, content.size() - 2);
      rows.add_moves(content, line);
    });
    rows.lines.back() = lines;
    return rows;
  }
};

}  // namespace

std::unique_ptr<RecordFormat> make_game_lines_format(const ReadOptions& options) {
  return std::make_unique<GameLinesFormat>(layout_of_moves_alone(options), options);
}

}  // namespace gridmate::formats
