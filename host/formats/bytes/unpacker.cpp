#include "host/formats/bytes/unpacker.hpp"

#include <array>

#include "host/formats/arrow/file.hpp"
#include "host/formats/bytes/decoders.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kBytesToRecognise = 512;
constexpr std::size_t kMostLayers = 4;  // an archive can be made to hold itself

struct ForeignFormat {
  std::string_view magic;
  std::string_view advice;
};

constexpr std::string_view kWebPage = "an HTML page, not the data; download the raw file";

constexpr auto kForeignFormats = std::to_array<ForeignFormat>({
    {"7z\xbc\xaf\x27\x1c", "a 7z archive; unpack it first"},
    {"Rar!\x1a\x07", "a RAR archive; unpack it first"},
    {"\x04\x22\x4d\x18", "LZ4 data; pipe it through `lz4 -dc`"},
    {"\xd0\xcf\x11\xe0", "an Office document; save it as CSV first"},
    {"version https://git-lfs", "a Git LFS pointer, not the data; run `git lfs pull`"},
    {"<!doctype html", kWebPage},
    {"<html", kWebPage},
    {"<head", kWebPage},
    {"<?xml", "XML, such as a server's error page, not the data; download it again"},
});

const ForeignFormat* foreign_format(std::string_view start) {
  std::string_view text = start;
  consume(text, kUtf8Mark);
  text = trim(text);
  for (const ForeignFormat& format : kForeignFormats) {
    const bool is_markup = format.magic[0] == '<';
    if (is_markup ? equal_ignoring_case(text.substr(0, format.magic.size()), format.magic)
                  : start.starts_with(format.magic)) {
      return &format;
    }
  }
  return nullptr;
}

/// iconv's name for the encoding that a byte order mark states, or else `unmarked`. It is empty for
/// UTF-8, which is read as it stands.
std::string encoding_of(std::string_view start, const std::string& unmarked) {
  if (start.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (start.starts_with("\xff\xfe")) return "UTF-16LE";
  if (start.starts_with("\xfe\xff")) return "UTF-16BE";
  return start.starts_with(kUtf8Mark) ? "" : unmarked;
}

/// A run of them is rather the hole that a crash leaves, and spoils only its own record.
bool has_nulls_throughout(std::string_view start) {
  start = start.substr(0, kBytesToRecognise);
  return 4 * std::ranges::count(start, '\0') > std::ssize(start) &&
         start.find("\0\0\0\0"sv) == kNowhere;
}

/// Does `work`, and has its errors say which input they are about.
template <class Work>
auto about(const std::string& name, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Failure(diagnostic_of(error).at({name == "-" ? "standard input" : name}));
  }
}

class Text final : public Source {
 public:
  Text(std::string name, Reader reader, std::shared_ptr<InputFile> plain_file)
      : Source(std::move(name)), reader_(std::move(reader)), plain_file_(std::move(plain_file)) {}

  Block read(const Buffers& buffers, std::size_t size) override {
    return about(name(), [&] { return reader_.read_block(buffers, size); });
  }

  std::optional<std::uint64_t> plain_size() const override {
    return plain_file_ ? plain_file_->size() : std::nullopt;
  }

  std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const override {
    return about(name(), [&] { return plain_file_->read_at(offset, buffer); });
  }

 private:
  Reader reader_;
  std::shared_ptr<InputFile> plain_file_;
};

class TableSource final : public Source {
 public:
  TableSource(std::string name, std::shared_ptr<const ArrowTable> table, std::uint64_t file_size,
              std::shared_ptr<const Fens> texts)
      : Source(std::move(name)),
        table_(std::move(table)),
        file_size_(file_size),
        texts_(std::move(texts)) {}

  std::shared_ptr<const ArrowTable> arrow_table() const override { return table_; }
  const Fens* texts() const override { return texts_.get(); }
  std::optional<std::uint64_t> plain_size() const override { return file_size_; }
  Block read(const Buffers& /*buffers*/, std::size_t /*size*/) override { refuse(); }

  std::size_t read_at(std::uint64_t /*offset*/, std::span<char> /*buffer*/) const override {
    refuse();
  }

 private:
  [[noreturn]] void refuse() const {
    throw Error(name() + ": this is a table of Parquet or Arrow, and no text");
  }

  std::shared_ptr<const ArrowTable> table_;
  std::uint64_t file_size_;
  std::shared_ptr<const Fens> texts_;
};

}  // namespace

std::unique_ptr<Source> make_table_source(std::string name, std::shared_ptr<const ArrowTable> table,
                                          std::uint64_t file_size,
                                          std::shared_ptr<const Fens> texts) {
  return std::make_unique<TableSource>(std::move(name), std::move(table), file_size,
                                       std::move(texts));
}

bool is_bare_text(std::string_view first_bytes) {
  return codec_for_content(first_bytes) == nullptr && foreign_format(first_bytes) == nullptr &&
         !starts_archive(first_bytes) && !arrow_file_kind(first_bytes) &&
         encoding_of(first_bytes, "").empty() && !has_nulls_throughout(first_bytes);
}

std::unique_ptr<Source> make_text_source(std::string name, Reader reader,
                                         std::shared_ptr<InputFile> plain_file) {
  return std::make_unique<Text>(std::move(name), std::move(reader), std::move(plain_file));
}

Unpacker::Unpacker(const std::string& name, std::unique_ptr<ByteStream> bytes,
                   std::vector<std::string>& skipped, const std::shared_ptr<InputFile>& file,
                   std::string encoding)
    : skipped_(skipped), encoding_(std::move(encoding)) {
  about(name, [&] { unwrap(name, Reader(std::move(bytes)), file); });
}

Unpacker::~Unpacker() {
  ready_.reset();
  while (!archives_.empty()) archives_.pop_back();
}

void Unpacker::unwrap(const std::string& name, Reader reader, std::shared_ptr<InputFile> file) {
  std::size_t layers = archives_.size();
  while (const Codec* codec = codec_for_content(reader.look_ahead(kBytesToRecognise))) {
    if (++layers > kMostLayers) break;
    const std::optional<std::uint64_t> size = file ? file->size() : std::nullopt;
    reader = Reader(codec != &kZstd ? decompress(*codec, std::move(reader))
                    : size          ? decompress_zstd(file, 0, *size)
                                    : decompress_zstd(std::move(reader)));
    file.reset();
  }
  if (layers > kMostLayers) throw Error("too many layers of compression");

  const std::string_view start = reader.look_ahead(kBytesToRecognise);
  if (const ForeignFormat* foreign = foreign_format(start)) {
    throw Error("this is " + std::string(foreign->advice));
  }
  if (starts_archive(start)) {
    archives_.push_back({name == "-" ? "stdin" : name, open_archive(std::move(reader))});
  } else if (const std::optional<ArrowFileKind> kind = arrow_file_kind(start)) {
    ready_ = make_table_source(name, open_arrow_file(*kind, std::move(reader), file),
                               file ? file->size().value_or(0) : 0);
  } else {
    if (const std::string encoding = encoding_of(start, encoding_); !encoding.empty()) {
      reader = Reader(to_utf8(std::move(reader), encoding));
      file.reset();
    }
    if (has_nulls_throughout(reader.look_ahead(kBytesToRecognise))) {
      throw Failure(
          "the text is full of null bytes, like UTF-16 with no byte order mark: convert it to "
          "UTF-8, or give " +
          OptionName{"encoding"} + " utf-16le or the like");
    }
    ready_ = make_text_source(name, std::move(reader), std::move(file));
  }
}

std::unique_ptr<Source> Unpacker::next() {
  while (!ready_ && !archives_.empty()) {
    const OpenArchive& archive = archives_.back();
    auto member = about(archive.name, std::cref(archive.next_member));
    if (!member) {
      archives_.pop_back();
    } else if (member->name == "[Content_Types].xml" || member->name.starts_with("xl/")) {
      throw Error(archive.name + ": this is an Office document; save it as CSV first");
    } else if (const std::string name = archive.name + ":" + member->name;
               is_wanted(member->name, name, skipped_)) {
      about(name, [&] { unwrap(name, Reader(std::move(member->bytes)), nullptr); });
    }
  }
  return std::move(ready_);
}

}  // namespace gridmate::formats
