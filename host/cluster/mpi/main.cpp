// The only file that includes MPI. An MPI call that fails ends the job with MPI's own message, so
// there are no results to check.

#include <mpi.h>

#include <list>
#include <numeric>

#include "host/cluster/transport.hpp"

namespace gridmate {
namespace {

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }

  ~MpiTransport() override {
    while (!sendings_.empty()) forget_what_was_sent();
    MPI_Finalize();
  }

  int rank() const override {
    int rank = 0;
    MPI_Comm_rank(ranks_, &rank);
    return rank;
  }

  int size() const override {
    int size = 0;
    MPI_Comm_size(ranks_, &size);
    return size;
  }

  std::vector<Bytes> gather(const Bytes& mine) override {
    const auto length = static_cast<int>(mine.size());
    std::vector<int> lengths(size());
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, ranks_);
    std::vector<int> starts(lengths.size());
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    Bytes all(starts.back() + lengths.back(), '\0');
    MPI_Allgatherv(mine.data(), length, MPI_BYTE, all.data(), lengths.data(), starts.data(),
                   MPI_BYTE, ranks_);
    std::vector<Bytes> each(lengths.size());
    for (std::size_t i = 0; i < each.size(); ++i) each[i] = all.substr(starts[i], lengths[i]);
    return each;
  }

  void split(int group) override { MPI_Comm_split(ranks_, group, rank(), &ranks_); }

  // NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): forget_what_was_sent() ends the request
  void send(int rank, int tag, Bytes bytes) override {
    Sending& sending = sendings_.emplace_back(Sending{std::move(bytes)});
    MPI_Isend(sending.bytes.data(), static_cast<int>(sending.bytes.size()), MPI_BYTE, rank, tag,
              ranks_, &sending.request);
  }
  // NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

  std::optional<Message> receive() override {
    forget_what_was_sent();
    int found = 0;
    MPI_Status status;
    // A probe that finds nothing fetches what has arrived, for the next one to find.
    for (int probe = 0; probe < 2 && found == 0; ++probe)
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_, &found, &status);
    if (found == 0) return std::nullopt;
    int length = 0;
    MPI_Get_count(&status, MPI_BYTE, &length);
    Message message{status.MPI_SOURCE, status.MPI_TAG, Bytes(length, '\0')};
    MPI_Recv(message.bytes.data(), length, MPI_BYTE, message.rank, message.tag, ranks_,
             MPI_STATUS_IGNORE);
    return message;
  }

 private:
  struct Sending {
    Bytes bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void forget_what_was_sent() {
    sendings_.remove_if([](Sending& sending) {
      int done = 0;
      MPI_Test(&sending.request, &done, MPI_STATUS_IGNORE);
      return done != 0;
    });
  }

  MPI_Comm ranks_ = MPI_COMM_WORLD;
  std::list<Sending> sendings_;
};

}  // namespace
}  // namespace gridmate

gridmate::Transport* gridmate_new_mpi_transport() { return new gridmate::MpiTransport(); }
