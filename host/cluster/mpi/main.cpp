// The only file that includes MPI. An MPI call that fails ends the job with MPI's own message, so
// there are no results to check.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <list>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "host/cluster/transport.hpp"

namespace gridmate {
namespace {

bool is_done(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

int size_of(MPI_Comm ranks) {
  int size = 0;
  MPI_Comm_size(ranks, &size);
  return size;
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): is_done() ends each request
class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED)
      throw Error("this MPI does not let a second thread call it, which gridmate needs");
  }

  ~MpiTransport() override {
    while (!sendings_.empty()) forget_what_was_sent();
    MPI_Finalize();
  }

  std::string library() const override {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    std::string name = text.data();
    std::ranges::replace(name, '\t', ' ');
    return name.substr(0, name.find_first_of(",\n"));
  }

  int rank() const override {
    int rank = 0;
    MPI_Comm_rank(ranks_, &rank);
    return rank;
  }

  int size() const override { return size_of(ranks_); }

  std::vector<Bytes> gather(const Bytes& bytes, const std::function<void()>& wait) override {
    auto& [mine, length, lengths, starts, all, request] = gathering_;
    mine = bytes;
    length = static_cast<int>(mine.size());
    lengths.resize(size());
    MPI_Iallgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, ranks_, &request);
    while (!is_done(request)) wait();

    starts.resize(lengths.size());
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    all.resize(starts.back() + lengths.back());
    MPI_Iallgatherv(mine.data(), length, MPI_BYTE, all.data(), lengths.data(), starts.data(),
                    MPI_BYTE, ranks_, &request);
    while (!is_done(request)) wait();

    std::vector<Bytes> each(lengths.size());
    for (std::size_t i = 0; i < each.size(); ++i) each[i] = all.substr(starts[i], lengths[i]);
    return each;
  }

  void split(int group) override { MPI_Comm_split(ranks_, group, rank(), &ranks_); }

  void send(int rank, int tag, Bytes bytes) override {
    auto& [message, request] = sendings_.emplace_back(Transfer{{rank, tag, std::move(bytes)}});
    MPI_Isend(message.bytes.data(), static_cast<int>(message.bytes.size()), MPI_BYTE, rank, tag,
              ranks_, &request);
  }

  std::optional<Message> receive() override {
    forget_what_was_sent();
    // A probe that finds nothing fetches what has arrived, for the next one to find.
    if (!start_receiving()) start_receiving();
    std::set<int> held_up;
    for (auto next = receivings_.begin(); next != receivings_.end(); ++next) {
      if (!held_up.insert(next->message.rank).second || !is_done(next->request)) continue;
      Message message = std::move(next->message);
      receivings_.erase(next);
      return message;
    }
    return std::nullopt;
  }

  void abort(int status) override {
    // The ranks of other jobs end too, so the launcher must not say that all is well.
    const bool cuts_others_short = size() < size_of(MPI_COMM_WORLD);
    MPI_Abort(MPI_COMM_WORLD, status == 0 && cuts_others_short ? 2 : status);
  }

 private:
  struct Transfer {
    Message message;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  /// MPI goes on using these after a gather has been given up.
  struct Gathering {
    Bytes mine;
    int length = 0;
    std::vector<int> lengths;
    std::vector<int> starts;
    Bytes all;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  bool start_receiving() {
    int found = 0;
    MPI_Message matched = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_, &found, &matched, &status);
    if (found == 0) return false;
    int length = 0;
    MPI_Get_count(&status, MPI_BYTE, &length);
    auto& [message, request] =
        receivings_.emplace_back(Transfer{{status.MPI_SOURCE, status.MPI_TAG, Bytes(length, 0)}});
    MPI_Imrecv(message.bytes.data(), length, MPI_BYTE, &matched, &request);
    return true;
  }

  void forget_what_was_sent() {
    sendings_.remove_if([](Transfer& sending) { return is_done(sending.request); });
  }

  MPI_Comm ranks_ = MPI_COMM_WORLD;
  std::list<Transfer> sendings_;
  std::list<Transfer> receivings_;
  Gathering gathering_;
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

}  // namespace
}  // namespace gridmate

gridmate::Transport* gridmate_new_mpi_transport() { return new gridmate::MpiTransport(); }
