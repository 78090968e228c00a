#include "host/label/batch_labeller.hpp"

#include "host/cluster/member_list.hpp"
#include "host/reference/backend.hpp"

namespace gridmate::jobs {

BatchLabeller::BatchLabeller(std::unique_ptr<LabelEngine> engine, Searcher searcher,
                             const LabelRequest& request, const LabelColumns& columns)
    : request_(request),
      columns_(columns),
      is_reference_(!engine),
      engine_(engine ? std::move(engine) : reference::make_label_engine()),
      checker_(reference::make_label_engine()),
      searcher_(std::move(searcher)) {}

LabelledBatch BatchLabeller::label(formats::RecordBatch records, double share,
                                   Verification& verification) const {
  const MemberList::Pin pin;
  // A game that is not wanted still makes its later copies repeats.
  if (!request_.unique_games) columns_.selection().skip_games(records);
  std::vector<int> matched_at = columns_.selection().match(records);
  LabelledBatch batch = label_batch(std::move(records), *engine_, request_.per_ply);
  batch.matched_at = std::move(matched_at);
  if (share > 0 && !is_reference_) verification = verify(batch, share, *checker_);
  verification.blame(pin.devices());
  columns_.prepare(batch);
  return batch;
}

void BatchLabeller::select(LabelledBatch& batch, double share, Verification& verification,
                           const Advance& advance) const {
  const Selection& selection = columns_.selection();
  selection.drop_rows(batch, Stage::kRead);
  selection.drop_rows(batch, Stage::kLabelled);
  if (columns_.stream_plan().proves) {
    searcher_.prove(batch, columns_.stream_plan().dates_endings, advance);
    if (share > 0) verification.add(verify_proofs(batch, share, advance));
  }
  selection.drop_rows(batch, Stage::kProved);

  const MemberList::Pin pin;
  searcher_.search(batch, advance);
  if (share > 0 && request_.mate > 0 && !is_reference_) {
    Verification of_mates = verify_mates(batch, share, request_.mate, advance);
    of_mates.blame(pin.devices());
    verification.add(of_mates);
  }
  selection.drop_rows(batch, Stage::kSearched);
}

}  // namespace gridmate::jobs
