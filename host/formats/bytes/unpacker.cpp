#include "host/formats/bytes/unpacker.hpp"

#include <array>

#include "host/formats/bytes/decompress.hpp"
#include "host/formats/bytes/file_list.hpp"
#include "host/formats/bytes/utf16.hpp"

namespace gridmate::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kBytesToRecognise = 512;
constexpr std::size_t kMostLayers = 4;  // an archive can be made to hold itself

struct ForeignFormat {
  std::string_view magic;
  std::string_view advice;
};

constexpr auto kForeignFormats = std::to_array<ForeignFormat>({
    {"7z\xbc\xaf\x27\x1c", "a 7z archive; unpack it first"},
    {"Rar!\x1a\x07", "a RAR archive; unpack it first"},
    {"\x04\x22\x4d\x18", "LZ4 data; pipe it through `lz4 -dc`"},
    {"PAR1\x15", "a Parquet file; export it as CSV first"},
    {"\xff\xfe\0\0"sv, "UTF-32 text; convert it to UTF-8 first"},
    {"\0\0\xfe\xff"sv, "UTF-32 text; convert it to UTF-8 first"},
});

const ForeignFormat* foreign_format(std::string_view start) {
  for (const ForeignFormat& format : kForeignFormats) {
    if (start.starts_with(format.magic)) return &format;
  }
  return nullptr;
}

/// Does `work`, and has its errors say which input they are about.
template <class Work>
auto about(const std::string& name, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error((name == "-" ? "standard input" : name) + ": " + error.what());
  }
}

class Text final : public Source {
 public:
  Text(std::string name, Reader reader, std::shared_ptr<InputFile> plain_file)
      : name_(std::move(name)), reader_(std::move(reader)), plain_file_(std::move(plain_file)) {}

  const std::string& name() const override { return name_; }

  std::size_t read(std::span<char> buffer) override {
    return about(name_, [&] { return reader_.read(buffer); });
  }

  std::optional<std::uint64_t> plain_size() const override {
    return plain_file_ ? plain_file_->size() : std::nullopt;
  }

  std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const override {
    return about(name_, [&] { return plain_file_->read_at(offset, buffer); });
  }

 private:
  std::string name_;
  Reader reader_;
  std::shared_ptr<InputFile> plain_file_;
};

}  // namespace

bool is_bare_text(std::string_view first_bytes) {
  return codec_for_content(first_bytes) == nullptr && foreign_format(first_bytes) == nullptr &&
         !starts_archive(first_bytes) && !utf16_order(first_bytes);
}

std::unique_ptr<Source> make_text_source(std::string name, Reader reader,
                                         std::shared_ptr<InputFile> plain_file) {
  return std::make_unique<Text>(std::move(name), std::move(reader), std::move(plain_file));
}

Unpacker::Unpacker(const std::string& name, std::unique_ptr<ByteStream> bytes,
                   std::vector<std::string>& skipped, const std::shared_ptr<InputFile>& file)
    : skipped_(skipped) {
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
    reader = Reader(codec == &kZstd ? decompress_zstd_in_parallel(std::move(reader))
                                    : decompress(*codec, std::move(reader)));
    file.reset();
  }
  if (layers > kMostLayers) throw Error("too many layers of compression");

  const std::string_view start = reader.look_ahead(kBytesToRecognise);
  if (const ForeignFormat* foreign = foreign_format(start)) {
    throw Error("this is " + std::string(foreign->advice));
  }
  if (starts_archive(start)) {
    archives_.push_back({name == "-" ? "stdin" : name, open_archive(std::move(reader))});
  } else if (const std::optional<std::endian> order = utf16_order(start)) {
    ready_ = make_text_source(name, Reader(utf16_to_utf8(std::move(reader), *order)));
  } else {
    ready_ = make_text_source(name, std::move(reader), std::move(file));
  }
}

std::unique_ptr<Source> Unpacker::next() {
  while (!ready_ && !archives_.empty()) {
    const OpenArchive& archive = archives_.back();
    auto member = about(archive.name, [&] { return archive.members->next(); });
    if (!member) {
      archives_.pop_back();
    } else if (const std::string name = archive.name + ":" + member->name;
               is_wanted(member->name, name, skipped_)) {
      about(name, [&] { unwrap(name, Reader(std::move(member->bytes)), nullptr); });
    }
  }
  return std::move(ready_);
}

}  // namespace gridmate::formats
