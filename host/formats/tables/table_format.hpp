#pragma once

#include "core/plain/record.hpp"
#include "host/formats/records/record_format.hpp"
#include "host/formats/tables/cells.hpp"
#include "host/formats/tables/layout.hpp"

namespace gridmate::formats {

/// Makes records of the cells of any table. Those that are written as text derive from it.
class TableFormat : public RecordFormat {
 public:
  TableFormat(TableLayout layout, ReadOptions options)
      : RecordFormat(std::move(options)), layout_(std::move(layout)) {}

  const TableLayout& layout() const { return layout_; }
  Cells empty_cells() const { return Cells(layout_.slots.size(), layout_.is_packed); }

  /// How much ordinary text could hold as many moves as these bytes of cells.
  std::size_t weight(std::size_t bytes) const {
    return layout_.is_packed ? bytes * plain::kShortestMove / plain::kPackedMoveBytes : bytes;
  }

  /// Like Cells::add_row(), but puts the end of a game into the words of PGN. `write` must give any
  /// cell, at any time.
  template <class Write>
  void add_row(Cells& cells, std::uint32_t line, Write write) const {
    cells.add_row(line, [&](std::size_t slot, ByteBuffer& out) {
      if (!holds_games() || layout_.is_packed ||
          (slot != plain::kResultCell && slot != plain::kTerminationCell))
        return write(slot, out);
      const std::size_t start = out.size();
      write(plain::kResultCell, out);
      const std::size_t middle = out.size();
      write(plain::kTerminationCell, out);
      const StatedEnd end = in_pgn_words(layout_.results, out.view().substr(start, middle - start),
                                         out.view().substr(middle));
      out.commit(out.data() + start);
      const auto& word = slot == plain::kResultCell ? end.result : end.termination;
      if (word) out.append(*word);
      return word || write(slot, out);
    });
  }

  /// The rows of a text that starts and ends at a boundary.
  virtual Cells gather(std::string_view text) const;

  /// Adds the records of the rows from `first` up to `end`. For games, the batch's text must be
  /// that of the cells, or a copy.
  void read(const Cells& cells, std::size_t first, std::size_t end, RecordBatch& batch) const;

  /// Adds all, and leaves their text with the batch.
  void read(const Cells& cells, RecordBatch& batch) const;

  void parse(RecordBatch& batch, std::string_view part) const final { read(gather(part), batch); }
  bool holds_games() const final { return layout_.holds_games; }
  std::optional<Syntax> syntax() const override;
  const TableFormat* as_table() const final { return this; }

 protected:
  /// For the record that comes next.
  void list_tags(plain::CellRow row, RecordBatch& batch) const;

 private:
  /// Adds the one record of a row.
  virtual void add_record(plain::CellRow row, std::uint32_t line, RecordBatch& batch) const;

  void add_position(plain::CellRow row, std::uint32_t line, RecordBatch& batch) const;
  Diagnostic nothing_in(plain::Role role) const;

  TableLayout layout_;
};

/// A batch of one record: the game in a cell, or its error.
RecordBatch read_one_game(std::string_view cell);

}  // namespace gridmate::formats
