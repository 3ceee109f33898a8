package io.tenon.connect.core.store;

import io.tenon.connect.core.table.TableChangedException;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** A database that changes rows in place, in transactions. */
public non-sealed interface TableStore extends TableCatalog {
  /**
   * Moves the offsets and takes the steps in order, all or none, and returns when that is durable.
   * With no steps, any thread may call it.
   *
   * <p>Throws {@link io.tenon.connect.core.failure.BadRecordException} if the database refuses any
   * row, {@link TableChangedException} if a table is not as it was described, and {@link
   * OffsetsMovedException}. With no moves, {@link CommitInDoubtException} takes the place of an
   * outage that strikes the commit itself.
   */
  void write(List<StatementBatch> batches, List<StoredOffset.Move> moves, VersionUpdate versions);

  default void write(List<StatementBatch> batches, List<StoredOffset.Move> moves) {
    write(batches, moves, VersionUpdate.NONE);
  }

  @Override
  DeleteMarkerStore versions();

  /** One for each partition. Any thread may call this. */
  List<StoredOffset> offsets(Collection<TopicPartition> partitions);
}
