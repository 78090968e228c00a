// Any bytes unpack to texts or give an Error, and what each codec writes it reads back.

#include <cstdlib>

#include "host/formats/bytes/codec.hpp"
#include "host/formats/bytes/unpacker.hpp"

namespace gridmate::formats {
namespace {

constexpr std::size_t kMostText = 1 << 20;  // a few bytes can stand for gigabytes
const Buffers kBuffers(std::size_t{128} << 20);

std::string unpacked(std::string_view bytes) {
  std::string text;
  try {
    std::vector<std::string> skipped;
    Unpacker unpacker("fuzz", stream_from_memory(std::string(bytes)), skipped);
    while (const auto source = unpacker.next()) {
      for (Block block; !(block = source->read(kBuffers, 1000)).empty();) {
        text += block.view();
        if (text.size() > kMostText) return "too long";
      }
    }
  } catch (const Error&) {
    return "error";
  }
  return text;
}

void check(std::string_view bytes) {
  unpacked(bytes);

  const std::string text = "plain text: " + std::string(bytes);
  const Codec& codec = *codec_for_extension(bytes.size() % 2 == 0 ? ".zst" : ".gz");
  ByteBuffer frames = codec.compress_frame(text.substr(0, text.size() / 2));
  frames.append(codec.compress_frame(text.substr(text.size() / 2)).view());
  if (unpacked(frames.view()) != unpacked(text)) std::abort();
}

}  // namespace
}  // namespace gridmate::formats

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gridmate::formats::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
