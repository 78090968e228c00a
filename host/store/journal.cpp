#include "host/store/journal.hpp"

#include <fmt/format.h>

#include <utility>

#include "host/system/checksum.hpp"

namespace gridmate::store {

namespace {

constexpr Layout kHeader{'=', ';'};

}  // namespace

Journal::Journal(const std::string& folder, const Format& format, const JobContext& context)
    : folder_(folder),
      format_(format),
      file_(system::DiskFile::lasting(fmt::format("{}/{}", folder, format.file_name))),
      reader_(file_.path(), std::ios::binary) {
  if (!reader_) system::throw_system_error("cannot read " + file_.path());
  if (!file_.try_lock(0, 1, context))
    throw Error(file_.path() + " is in use by another run of gridmate");
}

Journal::~Journal() {
  try {
    sync();
  } catch (const Error&) {
    return;  // an entry that is lost only has its work done again
  }
}

std::string Journal::heading() const {
  return fmt::format("{} {};", format_.name, format_.version);
}

bool Journal::resume(const Identity& identity, const std::function<void(const Entry&)>& visit) {
  std::uint64_t offset = 0;
  std::string line;
  for (; std::getline(reader_, line) && !reader_.eof(); offset += line.size() + 1) {
    if (offset == 0) {
      check_header(system::unsealed(line), identity);
    } else {
      visit({offset, system::unsealed(line)});
    }
  }
  if (reader_.bad()) system::throw_system_error("cannot read " + file_.path());
  if (!line.empty()) file_.truncate(offset);
  if (offset > 0) return true;

  std::string header = heading() + encode(identity, kHeader);
  header.pop_back();
  append(header);
  sync();
  return false;
}

void Journal::check_header(const std::optional<std::string>& text, const Identity& identity) const {
  if (!text || !text->starts_with(format_.name)) {
    throw Error(file_.path() + ":1: not a checkpoint of gridmate, or damaged in its first line");
  }
  const std::string stored = *text + kHeader.after_value;
  if (!stored.starts_with(heading())) {
    const std::string version =
        stored.substr(0, stored.find(kHeader.after_value)).substr(format_.name.size());
    throw Error(fmt::format("the checkpoint in {} has format version{}, and this gridmate reads {}",
                            folder_, version, format_.version));
  }
  if (stored == heading() + encode(identity, kHeader)) return;
  const std::optional<Change> change =
      first_change(stored.substr(heading().size()), identity, kHeader);
  refuse_as_another_job(change ? "its " + change->name + " is " + change->stored + ", not " +
                                     change->wanted
                               : "its first line differs");
}

void Journal::refuse_as_another_job(const Phrase& reason) const {
  throw Failure("the checkpoint in " + folder_ + " is of another job: " + reason);
}

std::optional<std::string> Journal::text_at(std::uint64_t offset) {
  reader_.clear();
  reader_.seekg(static_cast<std::streamoff>(offset));
  std::string line;
  return std::getline(reader_, line) ? system::unsealed(line) : std::nullopt;
}

void Journal::append(std::string_view text) {
  synced_ = false;
  file_.append(system::sealed(text) + '\n');
}

void Journal::sync() {
  if (!std::exchange(synced_, true)) file_.sync();
}

}  // namespace gridmate::store
