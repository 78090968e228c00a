#include "host/formats/arrow/file.hpp"
#include "host/formats/output/parquet/encoder.hpp"
#include "host/formats/output/writers.hpp"

namespace gridmate::formats {
namespace {

std::unique_ptr<ParquetEncoder> load_encoder(const Schema& schema, std::size_t memory) {
  void* entry = arrow_module_entry("gridmate_new_parquet_encoder");
  return std::unique_ptr<ParquetEncoder>(
      reinterpret_cast<decltype(&gridmate_new_parquet_encoder)>(entry)(schema, memory));
}

class ParquetWriter final : public TableWriter {
 public:
  ParquetWriter(const OutputOptions& options, const Schema& schema)
      : encoder_(load_encoder(schema, options.memory)), file_(options.path, options.syncs) {
    if (file_.is_terminal()) throw Error("Parquet is not for a terminal: name a file with -o");
  }

  /// The rows in a partial file can be read only if it has a footer.
  ~ParquetWriter() override {
    try {
      if (needs_footer_) file_.write(encoder_->close());
    } catch (const std::exception&) {
      return;  // the failure that cut the job short is the one to report
    }
  }

  EncodedRows encode(const Table& table) const override { return {.table = table}; }

  void write(EncodedRows rows) override {
    if (rows.table.row_count() == 0) return;
    needs_footer_ = false;  // it would describe bytes that a failed write has lost
    file_.write(encoder_->add(rows.table));
    needs_footer_ = true;
  }

  void finish() override {
    needs_footer_ = false;
    file_.write(encoder_->close());
    file_.finish();
  }

 private:
  std::unique_ptr<ParquetEncoder> encoder_;
  system::OutputFile file_;
  bool needs_footer_ = false;
};

}  // namespace

std::string empty_parquet(const Schema& schema) { return load_encoder(schema, 0)->close(); }

std::unique_ptr<TableWriter> make_parquet_writer(const OutputOptions& options,
                                                 const Schema& schema) {
  return std::make_unique<ParquetWriter>(options, schema);
}

}  // namespace gridmate::formats
