package io.tenon.connect.core.store;

import io.tenon.connect.core.table.ForeignKeyCatalog;
import io.tenon.connect.core.table.TableChangedException;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** A database that changes rows in place, in transactions. */
public non-sealed interface TableStore extends TableCatalog {
  /**
   * Moves the offsets and runs the batches in order, in one transaction, and returns when that is
   * durable. With no batches, any thread may call this.
   *
   * <p>Throws {@link io.tenon.connect.core.failure.BadRecordException} if the database refuses any
   * row, {@link TableChangedException} if a table is not as it was described, and {@link
   * OffsetsMovedException} if a move fails. With no moves, an outage during the commit itself
   * throws {@link CommitInDoubtException}.
   */
  void write(List<StatementBatch> batches, List<StoredOffset.Move> moves, VersionUpdate versions);

  default void write(List<StatementBatch> batches, List<StoredOffset.Move> moves) {
    write(batches, moves, VersionUpdate.NONE);
  }

  @Override
  DeleteMarkerStore versions();

  ForeignKeyCatalog foreignKeys();

  /** Returns the stored offset of each partition. Any thread may call this. */
  List<StoredOffset> offsets(Collection<TopicPartition> partitions);
}
