#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/formats/bytes/archive.hpp"
#include "host/formats/bytes/input_file.hpp"
#include "host/formats/input.hpp"

namespace gridmate::formats {

/// Whether bytes that start so are a text as they stand, with no wrapper to take off.
bool is_bare_text(std::string_view first_bytes);

/// `plain_file`, if any, holds just the bytes of `reader`.
std::unique_ptr<Source> make_text_source(std::string name, Reader reader,
                                         std::shared_ptr<InputFile> plain_file = nullptr);

/// Takes the wrappings off one file, layer by layer, until texts are left.
class Unpacker {
 public:
  /// Members that are passed over join `skipped`. `file` is what `bytes` come from, if anything.
  /// `encoding` is that of texts without a byte order mark; empty for UTF-8 or Windows-1252.
  Unpacker(const std::string& name, std::unique_ptr<ByteStream> bytes,
           std::vector<std::string>& skipped, const std::shared_ptr<InputFile>& file = nullptr,
           std::string encoding = {});
  ~Unpacker();

  /// Until the last source is taken, whether they are members of an archive.
  bool is_archive() const { return !archives_.empty(); }

  std::unique_ptr<Source> next();

 private:
  struct OpenArchive {
    std::string name;
    NextMember next_member;
  };

  /// Leaves a text in `ready_`, or one more archive open.
  void unwrap(const std::string& name, Reader reader, std::shared_ptr<InputFile> file);

  std::vector<std::string>& skipped_;
  std::string encoding_;
  std::vector<OpenArchive> archives_;  ///< each inside the one before
  std::unique_ptr<Source> ready_;
};

}  // namespace gridmate::formats
