#include "host/store/journal.hpp"

#include <fcntl.h>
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

Journal::Journal(const std::string& folder, const Format& format)
    : folder_(folder),
      format_(format),
      file_(fmt::format("{}/{}", folder, format.file_name), O_RDONLY),
      reader_(file_.path(), std::ios::binary) {}

Journal::~Journal() {
  try {
    sync();
  } catch (const Error&) {
    return;  // an entry that is lost only has its work done again
  }
}

std::string Journal::heading(int version) const {
  return fmt::format("{} {};", format_.name, version);
}

/// Visits the header too. Returns the size of the whole lines.
std::uint64_t Journal::walk(const std::function<void(const Entry&)>& visit) {
  std::uint64_t offset = 0;
  std::uint64_t number = 0;
  for (std::string line; std::getline(reader_, line) && !reader_.eof(); offset += line.size() + 1)
    visit({offset, ++number, system::unsealed(line)});
  if (reader_.bad()) system::throw_system_error("cannot read " + file_.path());
  return offset;
}

Identity Journal::read(const std::function<void(const Entry&)>& visit) {
  std::string stored;
  const std::uint64_t size = walk([&](const Entry& entry) {
    if (entry.offset > 0) return visit(entry);
    stored = stored_identity(entry.text);
  });
  if (size == 0) throw Error(file_.path() + " is empty, or cut off in its first line");
  return decode(stored, kHeader);
}

bool Journal::resume(const Identity& identity, const std::function<void(const Entry&)>& visit) {
  const std::uint64_t size = walk([&](const Entry& entry) {
    if (entry.offset > 0) return visit(entry);
    check_identity(stored_identity(entry.text), identity);
  });
  if (size < file_.size()) file_.truncate(size);
  if (size > 0) return true;

  std::string header = heading(format_.version) + encode(identity, kHeader);
  header.pop_back();
  append(header);
  sync();
  return false;
}

std::string Journal::stored_identity(const std::optional<std::string>& header) {
  if (!header || !header->starts_with(format_.name)) {
    throw Error(file_.path() + ":1: not a checkpoint of gridmate, or damaged in its first line");
  }
  const std::string stored = *header + kHeader.after_value;
  for (int version = format_.version; version > 0; --version) {
    if (!stored.starts_with(heading(version))) continue;
    format_.version = version;
    return stored.substr(heading(version).size());
  }
  const std::string version =
      stored.substr(0, stored.find(kHeader.after_value)).substr(format_.name.size());
  throw Error(
      fmt::format("the checkpoint in {} has format version{}, and this gridmate reads up to {}",
                  folder_, version, format_.version));
}

void Journal::check_identity(const std::string& stored, const Identity& identity) const {
  if (stored == encode(identity, kHeader)) return;
  const std::optional<Change> change = first_change(stored, identity, kHeader);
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
