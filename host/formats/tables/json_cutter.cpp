#include "host/formats/tables/json_cutter.hpp"

#include "core/text/ascii.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::formats {
namespace {

constexpr std::size_t kLongestKey = 256;
constexpr std::size_t kMostSkippedKeys = 8;

}  // namespace

void JsonCutter::feed(std::string_view bytes, const std::function<void(Record)>& take) {
  std::size_t start = 0;
  const auto keep_to = [&](std::size_t end) {
    if (record_.size() <= kMaxRecordBytes) record_.append(bytes.substr(start, end - start));
  };
  const auto end_record = [&](std::size_t end) {
    const bool is_whole = record_.size() == 0;
    if (!is_whole) keep_to(end);
    take({is_whole ? bytes.substr(start, end - start) : record_.view(), record_line_});
    record_.clear();
    in_record_ = false;
  };

  for (std::size_t at = 0; at < bytes.size();) {
    if (in_string_) {
      at += skip_string(bytes.substr(at));
      continue;
    }
    const char c = bytes[at];
    lines_ += c == '\n';
    if (is_at_record_level()) {
      const bool separates = c == ',' || c == ']' || is_blank(c);
      if (in_record_ && separates) end_record(at);  // it is no object, and gets an error
      if (!in_record_ && !separates) {
        in_record_ = true;
        record_line_ = lines_;
        start = at;
      }
    }
    ++at;
    if (!is_blank(c)) step(c);
    if (in_record_ && c == '}' && is_at_record_level()) end_record(at);
  }
  if (in_record_) keep_to(bytes.size());
}

void JsonCutter::step(char c) {
  if (is_at_record_level() && (c == '}' || (c == ']' && !is_wanted_))) return;  // it closes nothing
  in_string_ = c == '"';
  depth_ += (c == '{' || c == '[') - (c == '}' || c == ']');
  if (in_record_) return;
  if (in_string_) last_string_.clear();
  if (c == '[') {
    key_ = last_ == ':' ? last_string_ : "";
    if (is_wanted_(key_)) array_depth_ = depth_;
  } else if (c == ']') {
    array_depth_.reset();
  } else if (c == '{' && last_ == '[' && skipped_keys_.size() < kMostSkippedKeys) {
    skipped_keys_.insert(key_);
  }
  last_ = c;
}

/// Returns how many of the bytes belong to the string that is open.
std::size_t JsonCutter::skip_string(std::string_view bytes) {
  std::size_t at = std::exchange(escaped_, false) ? 1 : 0;
  for (std::size_t quote = 0; at < bytes.size() && in_string_;) {
    if (quote <= at) quote = std::min(bytes.find('"', at), bytes.size());
    const std::size_t stop = std::min(bytes.substr(0, quote).find('\\', at), quote);
    in_string_ = stop < quote || quote == bytes.size();
    escaped_ = stop < quote && stop + 1 == bytes.size();
    at = std::min(stop + (stop < quote ? 2 : 1), bytes.size());
  }
  if (!in_record_ && last_string_.size() < kLongestKey)
    last_string_ += bytes.substr(0, std::min(at - (in_string_ ? 0 : 1), kLongestKey));
  return at;
}

}  // namespace gridmate::formats
