#include "host/python/arrow.hpp"

#include <algorithm>
#include <array>
#include <system_error>

#include "host/formats/arrow/values.hpp"

namespace gridmate::python {
namespace {

class ArrowTexts final : public formats::Fens {
 public:
  ArrowTexts(std::shared_ptr<const formats::MemoryTable> table, formats::ViewValue view)
      : table_(std::move(table)), view_(std::move(view)) {
    for (std::size_t group = 0; group < table_->group_count(); ++group) {
      blocks_.push_back(table_->block(group, std::array{0}));
      starts_.push_back(starts_.back() + blocks_.back().size);
    }
  }

  std::size_t size() const override { return starts_.back(); }

  std::optional<std::string_view> at(std::size_t index) const override {
    const auto start = std::ranges::upper_bound(starts_, index) - 1;
    const formats::ArrowBlock& block = blocks_[start - starts_.begin()];
    return view_(*block.columns[0], block.first + static_cast<std::int64_t>(index - *start));
  }

 private:
  std::shared_ptr<const formats::MemoryTable> table_;
  formats::ViewValue view_;
  std::vector<formats::ArrowBlock> blocks_;
  std::vector<std::size_t> starts_{0};
};

void check(int status, ArrowArrayStream& stream) {
  if (status == 0) return;
  const char* cause = stream.get_last_error(&stream);
  throw Error("cannot read the Arrow stream: " +
              (cause != nullptr ? cause : std::generic_category().message(status)));
}

}  // namespace

std::shared_ptr<const formats::MemoryTable> import_table(ArrowArrayStream& stream,
                                                         const std::function<void()>& poll) {
  Owned<ArrowSchema> schema;
  check(stream.get_schema(&stream, &schema), stream);
  const auto table = std::make_shared<formats::MemoryTable>(std::move(schema));
  while (true) {
    Owned<ArrowArray> chunk;
    check(stream.get_next(&stream, &chunk), stream);
    if (chunk.release == nullptr) return table;
    table->add(std::move(chunk));
    poll();
  }
}

std::shared_ptr<const formats::Fens> texts_of(
    const std::shared_ptr<const formats::MemoryTable>& table) {
  if (table->schema().n_children != 1) return nullptr;
  formats::ViewValue view = formats::viewer_for(*table->schema().children[0]);
  return view ? std::make_shared<ArrowTexts>(table, std::move(view)) : nullptr;
}

}  // namespace gridmate::python
