package io.tenon.connect.core.sink.evolution;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * A record shows that its source table was altered, and does not tell how, or it cannot be applied
 * beyond doubt. The message asks the user. The record's partition must stop before that record, but
 * other partitions may go on.
 */
public final class TableInDoubtException extends ConnectException {
  private static final long serialVersionUID = 1L;

  private final transient Table table;
  private final transient BufferedRecord record;
  private final transient @Nullable OldRowEvidence evidence;

  /** The evidence is null if no later record can answer the question. */
  TableInDoubtException(
      Table table, BufferedRecord record, String question, @Nullable OldRowEvidence evidence) {
    super(record.position() + ": " + question);
    this.table = table;
    this.record = record;
    this.evidence = evidence;
  }

  /** For a question that only the user can answer. */
  public TableInDoubtException(Table table, BufferedRecord record, String question) {
    this(table, record, question, null);
  }

  public Table table() {
    return table;
  }

  public BufferedRecord record() {
    return record;
  }

  /** Whether the partition's later records may answer the question. Any thread may call this. */
  public boolean wantsLaterRecords() {
    return evidence != null && !evidence.isRefuted();
  }

  /** Takes the record in doubt, and then each later record of its partition, in order. */
  public void examine(BufferedRecord later) {
    if (evidence != null && later.route.topic().equals(record.route.topic())) {
      evidence.add(later);
    }
  }

  /**
   * Alters the table if the examined records have answered the question. Returns whether the table
   * has been altered, by this call or by anyone else, so that the record is worth another try.
   */
  public boolean settle(TableCatalog store) {
    try {
      if (evidence != null && evidence.isConclusive()) {
        store.addColumns(table, evidence.columns());
        return true;
      }
      store.checkUnchanged(table);
      return false;
    } catch (TableChangedException altered) {
      return true;
    }
  }
}
