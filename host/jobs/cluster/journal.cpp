#include "host/jobs/cluster/journal.hpp"

#include <utility>

namespace gridmate::jobs {

Journal::Journal(const std::string& path, const MessageSink& warn)
    : file_(DiskFile::lasting(path)), reader_(path, std::ios::binary) {
  if (!reader_) formats::throw_system_error("cannot read " + path);
  if (!file_.try_lock(0, 1, warn)) throw Error(path + " is in use by another run of gridmate");
}

Journal::~Journal() {
  try {
    sync();
  } catch (const Error&) {
    return;  // an entry that is lost only has its work done again
  }
}

void Journal::read(const std::function<void(const Entry&)>& visit) {
  std::uint64_t offset = 0;
  std::string line;
  for (; std::getline(reader_, line) && !reader_.eof(); offset += line.size() + 1)
    visit({offset, unsealed(line)});
  if (reader_.bad()) formats::throw_system_error("cannot read " + file_.path());
  if (!line.empty()) file_.truncate(offset);
}

std::optional<std::string> Journal::text_at(std::uint64_t offset) {
  reader_.clear();
  reader_.seekg(static_cast<std::streamoff>(offset));
  std::string line;
  return std::getline(reader_, line) ? unsealed(line) : std::nullopt;
}

void Journal::append(std::string_view text) {
  synced_ = false;
  file_.append(sealed(text) + '\n');
}

void Journal::sync() {
  if (!std::exchange(synced_, true)) file_.sync();
}

}  // namespace gridmate::jobs
