#include "host/formats/bytes/codec.hpp"

#include <bzlib.h>
#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <new>

#include "core/error.hpp"

namespace gridmate::formats {
namespace {

using namespace std::string_view_literals;

// Output is compressed at quick levels, so that it keeps up with the labelling.
constexpr int kZstdLevel = 3;
constexpr int kGzipLevel = 3;
constexpr int kBzip2Level = 9;
constexpr int kXzLevel = 1;

constexpr int kGzipWindowBits = 16 + MAX_WBITS;  // the 16 asks for a gzip header
constexpr int kLargestWindowLog = 31;            // that of `zstd --long=31`

/// With valid settings, the libraries can fail to start or to compress only for want of memory.
void require_memory(bool succeeded) {
  if (!succeeded) throw std::bad_alloc();
}

/// zlib, libbz2 and liblzma name these fields alike, and give them different types.
template <class Stream>
void point(Stream& stream, std::string_view in, std::span<char> out) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(in.data()));
  stream.avail_in = static_cast<decltype(stream.avail_in)>(in.size());
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
  stream.avail_out = static_cast<decltype(stream.avail_out)>(out.size());
}

class ZstdDecoder final : public FrameDecoder {
 public:
  ZstdDecoder() {
    require_memory(context_ != nullptr);
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, kLargestWindowLog);
  }
  ~ZstdDecoder() override { ZSTD_freeDCtx(context_); }

  Step decode(std::string_view in, std::span<char> out) override {
    // A call that fails does not say what it wrote, so no call is given more than one block.
    ZSTD_inBuffer source{in.data(), std::min(in.size(), wanted_), 0};
    ZSTD_outBuffer target{out.data(), out.size(), 0};
    wanted_ = ZSTD_decompressStream(context_, &target, &source);
    if (ZSTD_getErrorCode(wanted_) == ZSTD_error_dictionary_wrong)
      throw Error("the zstd data needs a dictionary: pipe it through `zstd -dc -D DICTIONARY`");
    return {source.pos, target.pos, wanted_ == 0,
            ZSTD_isError(wanted_) != 0 ? ZSTD_getErrorName(wanted_) : nullptr};
  }

 private:
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
  std::size_t wanted_ = 1;
};

class GzipDecoder final : public FrameDecoder {
 public:
  GzipDecoder() { require_memory(inflateInit2(&stream_, kGzipWindowBits) == Z_OK); }
  ~GzipDecoder() override { inflateEnd(&stream_); }

  Step decode(std::string_view in, std::span<char> out) override {
    point(stream_, in, out);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    require_memory(status != Z_MEM_ERROR);
    return {in.size() - stream_.avail_in, out.size() - stream_.avail_out, status == Z_STREAM_END,
            status == Z_DATA_ERROR ? stream_.msg : nullptr};
  }

 private:
  z_stream stream_{};
};

class Bzip2Decoder final : public FrameDecoder {
 public:
  Bzip2Decoder() { require_memory(BZ2_bzDecompressInit(&stream_, 0, 0) == BZ_OK); }
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

  Step decode(std::string_view in, std::span<char> out) override {
    point(stream_, in, out);
    const int status = BZ2_bzDecompress(&stream_);
    require_memory(status != BZ_MEM_ERROR);
    return {in.size() - stream_.avail_in, out.size() - stream_.avail_out, status == BZ_STREAM_END,
            status < 0 ? "bad block" : nullptr};
  }

 private:
  bz_stream stream_{};
};

class XzDecoder final : public FrameDecoder {
 public:
  XzDecoder() {
    require_memory(lzma_stream_decoder(&stream_, 1ULL << kLargestWindowLog, 0) == LZMA_OK);
  }
  ~XzDecoder() override { lzma_end(&stream_); }

  Step decode(std::string_view in, std::span<char> out) override {
    point(stream_, in, out);
    const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
    require_memory(status != LZMA_MEM_ERROR);
    const bool sound = status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR;
    return {in.size() - stream_.avail_in, out.size() - stream_.avail_out, status == LZMA_STREAM_END,
            sound ? nullptr : "bad block"};
  }

 private:
  lzma_stream stream_{};
};

std::size_t compress_zstd(std::string_view text, std::span<char> out) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  require_memory(context != nullptr);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kZstdLevel);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t size =
      ZSTD_compress2(context.get(), out.data(), out.size(), text.data(), text.size());
  require_memory(ZSTD_isError(size) == 0);
  return size;
}

std::size_t compress_gzip(std::string_view text, std::span<char> out) {
  z_stream stream{};
  require_memory(deflateInit2(&stream, kGzipLevel, Z_DEFLATED, kGzipWindowBits, MAX_MEM_LEVEL,
                              Z_DEFAULT_STRATEGY) == Z_OK);
  point(stream, text, out);
  const int status = deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  require_memory(status == Z_STREAM_END);
  return out.size() - stream.avail_out;
}

std::size_t compress_bzip2(std::string_view text, std::span<char> out) {
  bz_stream stream{};
  require_memory(BZ2_bzCompressInit(&stream, kBzip2Level, 0, 0) == BZ_OK);
  point(stream, text, out);
  const int status = BZ2_bzCompress(&stream, BZ_FINISH);
  BZ2_bzCompressEnd(&stream);
  require_memory(status == BZ_STREAM_END);
  return out.size() - stream.avail_out;
}

std::size_t compress_xz(std::string_view text, std::span<char> out) {
  lzma_stream stream{};
  require_memory(lzma_easy_encoder(&stream, kXzLevel, LZMA_CHECK_CRC64) == LZMA_OK);
  point(stream, text, out);
  const lzma_ret status = lzma_code(&stream, LZMA_FINISH);
  lzma_end(&stream);
  require_memory(status == LZMA_STREAM_END);
  return out.size() - stream.avail_out;
}

template <auto compress>
ByteBuffer compress_frame(std::string_view text) {
  const std::size_t bound = text.size() + text.size() / 16 + 1024;  // above that of each library
  ByteBuffer frame;
  char* room = frame.room(bound);
  frame.commit(room + compress(text, {room, bound}));
  return frame;
}

template <class Decoder>
std::unique_ptr<FrameDecoder> make_decoder() {
  return std::make_unique<Decoder>();
}

bool starts_zstd(std::string_view bytes) {
  // pzstd puts a skippable frame first.
  return bytes.starts_with("\x28\xb5\x2f\xfd") ||
         (!bytes.empty() && (bytes[0] & 0xf0) == 0x50 && bytes.substr(1, 3) == "\x2a\x4d\x18");
}

bool starts_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

/// The letters alone may be text. The size of its blocks follows, and the mark of one or of the
/// end.
bool starts_bzip2(std::string_view bytes) {
  if (bytes.size() < 5 || !bytes.starts_with("BZh") || bytes[3] < '1' || bytes[3] > '9')
    return false;
  const std::string_view mark = bytes.substr(4, 6);
  return "1AY&SY"sv.starts_with(mark) || "\x17rE8P\x90"sv.starts_with(mark);
}

bool starts_xz(std::string_view bytes) { return bytes.starts_with("\3757zXZ\0"sv); }

constexpr Codec kGzip{"gzip", ".gz", starts_gzip, make_decoder<GzipDecoder>,
                      compress_frame<compress_gzip>};
constexpr Codec kBzip2{"bzip2", ".bz2", starts_bzip2, make_decoder<Bzip2Decoder>,
                       compress_frame<compress_bzip2>};
constexpr Codec kXz{"xz", ".xz", starts_xz, make_decoder<XzDecoder>, compress_frame<compress_xz>};
constexpr std::array kCodecs{&kZstd, &kGzip, &kBzip2, &kXz};

}  // namespace

constexpr Codec kZstd{"zstd", ".zst", starts_zstd, make_decoder<ZstdDecoder>,
                      compress_frame<compress_zstd>};

const Codec* codec_for_content(std::string_view first_bytes) {
  for (const Codec* codec : kCodecs) {
    if (codec->starts(first_bytes)) return codec;
  }
  return nullptr;
}

const Codec* codec_for_extension(std::string_view extension) {
  for (const Codec* codec : kCodecs) {
    if (codec->extension == extension) return codec;
  }
  return nullptr;
}

}  // namespace gridmate::formats
