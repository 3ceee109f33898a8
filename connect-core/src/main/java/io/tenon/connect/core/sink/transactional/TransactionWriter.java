package io.tenon.connect.core.sink.transactional;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.Bisection;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordBuffer;
import io.tenon.connect.core.sink.mapping.ChangeMapper;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.writer.WriterContext;
import io.tenon.connect.core.store.OffsetsMovedException;
import java.util.List;
import java.util.function.Consumer;

/**
 * Writes a batch from its start, one transaction at a time. The first transaction is the whole
 * batch. When the database refuses a transaction, the writer bisects it until the bad record stands
 * alone. Every try reduces its own records anew, so a change that the bad record had replaced is
 * written after all.
 *
 * <p>Under {@code exactly_once}, each transaction also moves the stored offsets. It then holds all
 * the results of a consumed record or none, and passes a bad record only once that record is in the
 * dead-letter queue.
 */
public final class TransactionWriter {
  private final WriterContext context;
  private final RecordBuffer buffer;
  private final ChangeMapper mapper;
  private final OffsetStore offsets;
  private final TransactionCommitter committer;

  public TransactionWriter(
      WriterContext context,
      ChangeMapper mapper,
      OffsetStore offsets,
      TransactionCommitter committer) {
    this.context = context;
    this.mapper = mapper;
    this.offsets = offsets;
    this.committer = committer;
    buffer = context.buffer();
  }

  /**
   * Writes the oldest unwritten records of the buffer. If this throws {@link
   * io.tenon.connect.core.table.TableChangedException}, the rest of them are still there.
   *
   * @param onForeignKey is given a record that has broken a foreign key, before that record is
   *     rejected
   */
  public void write(List<BufferedRecord> batch, Consumer<BufferedRecord> onForeignKey)
      throws InterruptedException {
    Retrier retrier = context.newRetrier();
    Bisection bisection = new Bisection(batch.size());
    int done = 0;
    while (done < batch.size()) {
      boolean errorsTolerated = context.awaitReports();
      List<BufferedRecord> rest = batch.subList(done, batch.size());
      List<BufferedRecord> records = rest.subList(0, atLeast(rest, bisection.next(done)));
      try {
        Transaction transaction = plan(records, errorsTolerated);
        records = transaction.records;
        if (context.options().exactlyOnce() && !transaction.rejections.isEmpty()) {
          bisection.retryWith(deadLetterFirst(transaction, errorsTolerated));
          continue;
        }
        committer.commit(transaction, retrier);
        buffer.removeCommitted(records.size());
        done += records.size();
        bisection.succeeded();
        retrier.succeeded();
      } catch (BadRecordException e) {
        retrier.succeeded();
        bisection.retryWith(half(records));
        if (atLeast(records, 1) == records.size()) {
          if (e.violation() == BadRecordException.Violation.FOREIGN_KEY) {
            records.forEach(onForeignKey);
          }
          records.forEach(record -> record.reject(e));
        }
      } catch (OffsetsMovedException e) {
        retrier.run(offsets::refresh);
      } catch (OutageException e) {
        // A shorter transaction holds fewer locks, and may meet a deadline that this one missed.
        bisection.retryWith(half(records));
        retrier.backOff(e);
      }
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  /** Plans a transaction for as many of the records as may be written now. */
  private Transaction plan(List<BufferedRecord> records, boolean errorsTolerated) {
    Transaction transaction = committer.begin();
    Consumer<TableChange> toTransaction = transaction::write;
    int count = 0;
    int end = records.size();
    while (count < end) {
      BufferedRecord record = records.get(count++);
      if (!transaction.add(record)) {
        record.clearRejection();
      } else if (record.state() == BufferedRecord.State.REJECTED) {
        transaction.rejections.put(record, record.rejection());
      } else if (!record.isSettled()) {
        try {
          transaction.countChanges(mapper.map(record, toTransaction) ? 1 : 0);
        } catch (BadRecordException e) {
          mapper.checkTablesOnce();
          transaction.rejections.put(record, e);
        }
      }
      if (transaction.isFull() || (!errorsTolerated && !transaction.rejections.isEmpty())) {
        end = atLeast(records, count);
      }
    }
    return transaction;
  }

  /**
   * Has the transaction's bad records reported before it commits, and returns the length of the
   * next try. If a report may fail the task, the records before the first bad one are written
   * first.
   */
  private int deadLetterFirst(Transaction transaction, boolean errorsTolerated) {
    List<BufferedRecord> bad = List.copyOf(transaction.rejections.keySet());
    long before =
        transaction.records.stream()
            .takeWhile(record -> !record.isOfSameRecord(bad.get(0)))
            .count();
    if (!errorsTolerated && before > 0) {
      return (int) before;
    }
    transaction.markRejections();
    context.deadLetter(bad);
    return transaction.records.size();
  }

  private int atLeast(List<BufferedRecord> records, int length) {
    return buffer.boundaries().atLeast(records, record -> record, length);
  }

  private int half(List<BufferedRecord> records) {
    return buffer.boundaries().atMost(records, record -> record, records.size() / 2);
  }
}
