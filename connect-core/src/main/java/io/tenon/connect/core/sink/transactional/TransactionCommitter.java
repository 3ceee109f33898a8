package io.tenon.connect.core.sink.transactional;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.LogVersions;
import io.tenon.connect.core.sink.writer.WriterContext;
import io.tenon.connect.core.store.CommitInDoubtException;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.core.store.TableStore;
import java.util.List;

/** Commits transactions with their offsets and versions, and counts what they have written. */
public final class TransactionCommitter {
  private final WriterContext context;
  private final TableStore store;
  private final LogVersions logVersions;
  private final OffsetStore offsets;

  public TransactionCommitter(
      WriterContext context, TableStore store, LogVersions logVersions, OffsetStore offsets) {
    this.context = context;
    this.store = store;
    this.logVersions = logVersions;
    this.offsets = offsets;
  }

  public Transaction begin() {
    logVersions.startAttempt();
    return new Transaction(
        new BatchPlanner(context.options().remembersDeletes()),
        offsets.begin(context.buffer().held::offsets));
  }

  /**
   * Throws as {@link TableStore#write} does. Afterwards, the caller takes the transaction's records
   * out of the buffer.
   */
  public void commit(Transaction transaction, Retrier retrier) {
    TransactionPlan plan =
        TransactionPlan.of(transaction.planner, context.options(), store, logVersions);
    List<StoredOffset.Move> moves = transaction.offsets.moves();
    int size = transaction.records.size();
    try {
      if (!plan.isEmpty() || !moves.isEmpty()) {
        long start = context.clock().nanoTime();
        store.write(plan.batches(), moves, plan.versions());
        context.metrics().wrote(size, context.clock().nanoTime() - start);
      }
    } catch (CommitInDoubtException doubt) {
      resolve(doubt, transaction.records, retrier);
    }
    logVersions.committed();
    transaction.offsets.committed();
    transaction.markRejections();
    int changes = transaction.changes - plan.ignored();
    int rejected = transaction.rejections.size();
    int reported = (int) transaction.records.stream().filter(BufferedRecord::isSettled).count();
    context
        .metrics()
        .committed(plan.batches(), changes, size - changes - rejected - reported, rejected);
    context.metrics().tables.stored(transaction.records);
    context.activity().progressed();
  }

  /**
   * Returns only if the commit took effect. If the outcome stays unknown, the records are marked,
   * so that a retried insert does not fail on the row that it has already written.
   */
  private static void resolve(
      CommitInDoubtException doubt, List<BufferedRecord> records, Retrier retrier) {
    CommitInDoubtException.Outcome outcome = CommitInDoubtException.Outcome.UNKNOWN;
    try {
      outcome = retrier.call(doubt::inquire);
    } finally {
      if (outcome == CommitInDoubtException.Outcome.UNKNOWN) {
        records.forEach(BufferedRecord::markInDoubt);
      }
    }
    if (outcome != CommitInDoubtException.Outcome.COMMITTED) {
      throw new OutageException(String.valueOf(doubt.getMessage()), doubt);
    }
  }
}
