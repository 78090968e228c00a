#include "host/formats/input.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <filesystem>
#include <random>

#include "core/error.hpp"
#include "host/formats/bytes/codec.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::formats {
namespace {

using namespace std::string_literals;
using Names = std::vector<std::string>;
using test::has_text;
using test::ScratchFolder;

/// Letters that compress to about three quarters.
std::string random_text(std::size_t size) {
  std::minstd_rand random(size);
  std::string text(size, ' ');
  for (char& c : text) c = static_cast<char>('0' + (random() >> 8) % 64);
  return text;
}

std::string frames(const std::string& extension, std::string_view text, std::size_t frame_size) {
  std::string bytes;
  for (std::size_t start = 0; start < text.size(); start += frame_size) {
    bytes += codec_for_extension(extension)->compress_frame(text.substr(start, frame_size)).view();
  }
  return bytes;
}

std::string pack(std::string_view format,
                 const std::vector<std::pair<std::string, std::string>>& files) {
  std::string bytes(1 << 20, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  if (format == "zip") archive_write_set_format_zip(writer);
  if (format == "ustar") archive_write_set_format_ustar(writer);
  if (format == "gnutar") archive_write_set_format_gnutar(writer);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const auto& [name, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, static_cast<la_int64_t>(content.size()));
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, size);
}

struct Reading {
  Names names;  ///< without the folder
  std::string text;
  std::string error;
  bool several = false;
};

Reading read_all(const std::string& path, std::size_t step = 4099) {
  Reading reading;
  try {
    Inputs inputs({path});
    reading.several = inputs.has_several_sources();
    while (const auto source = inputs.next()) {
      reading.names.push_back(source->name().substr(path.rfind('/') + 1));
      const Buffers buffers(std::size_t{1} << 30);
      for (Block block; !(block = source->read(buffers, step)).empty();)
        reading.text += block.view();
    }
  } catch (const Error& error) {
    reading.error = error.what();
  }
  return reading;
}

Reading read_bytes(std::string_view bytes, std::size_t step = 4099) {
  const ScratchFolder folder;
  return read_all(folder.write("in", bytes), step);
}

/// Compares outside Catch2, which would print megabytes.
bool reads_as(std::string_view bytes, std::string_view text, std::size_t step = 4099) {
  const Reading reading = read_bytes(bytes, step);
  return reading.error.empty() && reading.text == text;
}

TEST_CASE("a plain file can be read at any offset, until it shrinks", "[input]") {
  const ScratchFolder folder;
  const std::string path = folder.write("in", "0123456789");
  Inputs inputs({path});
  const auto source = inputs.next();
  REQUIRE(source->plain_size() == 10U);
  std::string buffer(4, ' ');
  CHECK(source->read_at(1, buffer) == 4);
  CHECK(buffer == "1234");
  CHECK(inputs.share_read() == 0.5);
  CHECK(source->read_at(8, buffer) == 2);
  CHECK(source->read_at(11, buffer) == 0);
  std::filesystem::resize_file(path, 5);
  CHECK_THROWS_WITH(source->read_at(3, buffer), has_text(path + ": the file shrank"));
}

TEST_CASE("compression is known by content, in one frame or many", "[input]") {
  const std::string extension = GENERATE(".zst", ".gz", ".bz2", ".xz");
  CAPTURE(extension);
  const std::string text = random_text(150'000);
  CHECK(reads_as(frames(extension, text, text.size()), text));
  CHECK(reads_as(frames(extension, text, 40'000), text));
  CHECK(reads_as(frames(extension, "abc", 1), "abc", 1));
  CHECK(reads_as(codec_for_extension(extension)->compress_frame("").view(), ""));
  CHECK(reads_as(frames(".gz", frames(extension, "twice", 9), 9), "twice"));
}

TEST_CASE("damaged compression is an error that follows the good bytes", "[input]") {
  const std::string extension = GENERATE(".zst", ".gz", ".bz2", ".xz");
  CAPTURE(extension);
  const std::string first = frames(extension, "first frame", 99);
  const std::string whole = first + frames(extension, random_text(60), 99);

  for (std::size_t size = first.size() + 1; size < whole.size(); ++size) {
    const Reading cut = read_bytes(whole.substr(0, size));
    CHECK(cut.text.starts_with("first frame"));
    CHECK_THAT(cut.error, has_text("/in: the ") && has_text("at byte " + std::to_string(size)));
  }
  std::string flipped = whole;
  flipped[whole.size() - 20] ^= 0x10;
  CHECK(read_bytes(flipped).text.starts_with("first frame"));
  CHECK_THAT(read_bytes(flipped).error, has_text(" byte "));
  CHECK_THAT(read_bytes(whole + "trailing rubbish").error, has_text("corrupt"));
}

TEST_CASE("zstd frames keep their order on any number of threads", "[input]") {
  const int threads = GENERATE(1, 4);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute([] {
    const std::string text = random_text(4'000'000);
    const std::string skippable = "\x50\x2a\x4d\x18\4\0\0\0pzst"s;
    const std::string bytes = skippable + frames(".zst", text, 300'000) + skippable;
    CHECK(reads_as(bytes, text));

    const Reading cut = read_bytes(bytes.substr(0, bytes.size() - 1000));
    CHECK(text.starts_with(cut.text));
    CHECK(cut.text.size() >= 3'900'000);
    CHECK_THAT(cut.error, has_text("truncated at byte " + std::to_string(bytes.size() - 1000)));
  });
}

TEST_CASE("a zstd frame that is too long to read ahead may stand among short ones", "[input]") {
  std::string block(1 << 17, 'x');
  std::string frame = "\x28\xb5\x2f\xfd\0\x58"s;
  constexpr std::size_t kBlocks = 260;
  for (std::size_t index = 1; index <= kBlocks; ++index) {
    frame += (index < kBlocks ? "\0\0\x10"s : "\1\0\x10"s) + block;  // stored as it is
  }
  CHECK(reads_as(frames(".zst", "ab", 1) + frame + frames(".zst", "cd", 1),
                 "ab" + std::string(kBlocks * block.size(), 'x') + "cd", 1 << 20));
}

TEST_CASE("text with a byte order mark becomes UTF-8", "[input]") {
  std::string little = "R\0\xe9\0t\0i\0 \0\x58\x26\x3d\xd8\x00\xde!\0"s;
  std::string text = "Réti ♘😀!";
  for (int doubling = 0; doubling < 14; ++doubling) {
    little += little;
    text += text;
  }
  std::string big = little;
  for (std::size_t at = 0; at < big.size(); at += 2) std::swap(big[at], big[at + 1]);
  CHECK(reads_as("\xff\xfe\0\0a\0\0\0"s, "\ufeffa"));
  CHECK(reads_as("\0\0\xfe\xff\0\x11\0\0\0\0\0a"s, "\ufeff\ufffda"));
  CHECK(reads_as("\xfe\xff" + big, "\ufeff" + text, 7));
  CHECK(reads_as(frames(".gz", "\xff\xfe" + little, 33'333), "\ufeff" + text));
  CHECK(reads_as("\xff\xfe\x3d\xd8z\0\x3d\xd8"s, "\ufeff\ufffdz\ufffd"));
  CHECK(reads_as("\xfe\xff\xde\x00\xd8\x3d\xd8\x3d\xde\x00"s, "\ufeff\ufffd\ufffd😀"));
  CHECK_THAT(read_bytes("\xff\xfe" + little + "\x3d\xd8x").error,
             has_text("UTF-16LE text is truncated"));
  CHECK_THAT(read_bytes("\xff\xfe" + little + "x").error, has_text("UTF-16LE text is truncated"));
}

TEST_CASE("each member of an archive is a source", "[input]") {
  const char* format = GENERATE("zip", "ustar", "gnutar");
  const Reading reading = read_bytes(pack(format, {{"a.pgn", "one "},
                                                   {"README.txt", "words"},
                                                   {"__MACOSX/._a.pgn", "attributes"},
                                                   {"x/b.gz", frames(".gz", "two", 9)}}));
  CHECK(reading.error.empty());
  CHECK(reading.names == Names{"in:a.pgn", "in:x/b.gz"});
  CHECK(reading.text == "one two");
  CHECK(reading.several);
}

TEST_CASE("a zip of one file is like that file", "[input]") {
  const Reading reading = read_bytes(pack("zip", {{"a.pgn", "one"}, {"LICENSE", "words"}}));
  CHECK(reading.text == "one");
  CHECK_FALSE(reading.several);
}

TEST_CASE("a damaged zip is never taken for a whole one", "[input]") {
  std::string zip = pack("zip", {{"a", "one"}, {"b", random_text(90)}, {"c", "three"}});
  zip.resize(zip.rfind("PK\5\6") + 22);
  for (std::size_t size = 4; size < zip.size(); size += 7) {
    CAPTURE(size);
    CHECK_THAT(read_bytes(zip.substr(0, size)).error, has_text("zip archive"));
  }
  const std::size_t second = zip.find("PK\3\4", 1);
  for (const std::size_t at : {second + 1, zip.find("PK\7\10", second) - 20}) {
    std::string flipped = zip;
    flipped[at] ^= 0x10;
    CHECK(read_bytes(flipped).text.starts_with("one"));
    CHECK_THAT(read_bytes(flipped).error, has_text("zip archive"));
  }
}

TEST_CASE("formats that cannot be read are named", "[input]") {
  CHECK_THAT(read_bytes("7z\xbc\xaf\x27\x1c....").error, has_text("7z archive"));
  std::string nested = "core";
  for (int layer = 0; layer < 9; ++layer) nested = pack("zip", {{"a", frames(".gz", nested, 1e6)}});
  CHECK_THAT(read_bytes(nested).error, has_text("too many layers"));
}

TEST_CASE("a folder stands for its files, in order", "[input]") {
  const ScratchFolder folder;
  folder.write("games/b/2.pgn", "2");
  folder.write("games/c", "");
  folder.write("games/.git/config", "hidden");
  folder.write("games/a.fen", "1");
  const std::string notes = folder.write("games/notes.md", "words");

  const Reading reading = read_all(folder.path("games"));
  CHECK(reading.names == Names{"games/a.fen", "games/b/2.pgn", "games/c"});
  CHECK(reading.text == "12");
  const Inputs inputs({folder.path("games")});
  CHECK(inputs.skipped() == Names{notes});
}

TEST_CASE("arguments that cannot be read fail before any is read", "[input]") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(Inputs({folder.path()}), has_text("holds no files"));
  CHECK_THROWS_WITH(Inputs({folder.write("a", "1"), folder.path("b")}), has_text("/b: No such"));
  CHECK_THROWS_WITH(Inputs(Names{"-", "-"}), has_text("only once"));
}

}  // namespace
}  // namespace gridmate::formats
