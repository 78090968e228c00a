#include "host/python/arrow.hpp"

#include <deque>
#include <vector>

namespace gridmate::python {
namespace {

using formats::Column;

/// What a schema or an array points to. A consumer may move a child out and keep it for longer than
/// its parent, so each has its own.
template <class Struct>
struct Storage {
  std::string name;
  std::shared_ptr<const formats::Table> table;
  std::shared_ptr<const formats::ListItems> lists;
  std::vector<const void*> buffers;
  std::deque<Owned<Struct>> children;
  std::vector<Struct*> child_pointers;

  void adopt(Struct child) { child_pointers.push_back(&children.emplace_back(&child)); }
};

template <class Struct>
Struct hand_over(Struct exported, std::unique_ptr<Storage<Struct>> storage) {
  exported.n_children = std::ssize(storage->children);
  exported.children = storage->child_pointers.data();
  exported.private_data = storage.release();
  exported.release = [](Struct* self) {
    delete static_cast<Storage<Struct>*>(self->private_data);
    self->release = nullptr;
  };
  return exported;
}

const char* format_of(Type type) {
  switch (type) {
    case Type::kBool: return "b";
    case Type::kInt: return "l";
    case Type::kUint: return "L";
    case Type::kReal: return "g";
    case Type::kList: return "+l";
    case Type::kText:
    case Type::kCount: break;
  }
  return "u";
}

ArrowSchema export_field(const formats::Field& field) {
  auto storage = std::make_unique<Storage<ArrowSchema>>();
  storage->name = field.name;
  if (field.type == Type::kList) {
    storage->adopt(hand_over(ArrowSchema{.format = "s", .name = "item", .flags = kArrowNullable},
                             std::make_unique<Storage<ArrowSchema>>()));
  }
  const ArrowSchema schema{
      .format = format_of(field.type), .name = storage->name.c_str(), .flags = kArrowNullable};
  return hand_over(schema, std::move(storage));
}

ArrowArray export_array(std::size_t length, std::size_t null_count,
                        std::unique_ptr<Storage<ArrowArray>> storage) {
  const ArrowArray array{.length = static_cast<std::int64_t>(length),
                         .null_count = static_cast<std::int64_t>(null_count),
                         .n_buffers = std::ssize(storage->buffers),
                         .buffers = storage->buffers.data()};
  return hand_over(array, std::move(storage));
}

ArrowArray export_column(const Column& column, std::shared_ptr<const formats::Table> table) {
  // Some consumers refuse a null pointer even to no bytes.
  static constexpr std::uint64_t kNothing = 0;
  const auto or_nothing = [](const void* data) { return data != nullptr ? data : &kNothing; };
  auto storage = std::make_unique<Storage<ArrowArray>>();
  storage->table = std::move(table);
  std::vector<const void*>& buffers = storage->buffers;
  buffers.push_back(column.null_count() == 0 ? nullptr : column.validity().data());
  if (column.type() == Type::kList) {
    const auto lists = storage->lists = std::make_shared<formats::ListItems>(column);
    auto items = std::make_unique<Storage<ArrowArray>>();
    items->lists = lists;
    items->buffers = {nullptr, or_nothing(lists->items.data())};
    storage->adopt(export_array(lists->items.size(), 0, std::move(items)));
    buffers.push_back(lists->offsets.data());
    return export_array(column.size(), column.null_count(), std::move(storage));
  }
  if (column.holds_characters()) buffers.push_back(column.offsets().data());
  buffers.push_back(column.type() == Type::kBool ? or_nothing(column.bools().data())
                                                 : or_nothing(column.values().data()));
  return export_array(column.size(), column.null_count(), std::move(storage));
}

}  // namespace

ArrowSchema export_schema(const formats::Schema& schema) {
  auto storage = std::make_unique<Storage<ArrowSchema>>();
  for (const formats::Field& field : schema) storage->adopt(export_field(field));
  return hand_over(ArrowSchema{.format = "+s", .name = ""}, std::move(storage));
}

ArrowArray export_table(const std::shared_ptr<const formats::Table>& table) {
  auto storage = std::make_unique<Storage<ArrowArray>>();
  storage->buffers = {nullptr};
  for (const Column& column : table->columns()) storage->adopt(export_column(column, table));
  return export_array(table->row_count(), 0, std::move(storage));
}

}  // namespace gridmate::python
