package io.tenon.connect.core.stage;

import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.predicates.Predicate;
import org.jspecify.annotations.Nullable;

/** A predicate on the row of a plain record or of a change event. */
public interface RowPredicate<R extends ConnectRecord<R>> extends Predicate<R> {
  /**
   * Runs in place of Kafka's Filter in a stage. Filter can only drop a record, so a row that stops
   * matching would stay in the target.
   *
   * @param dropsOn the predicate result on which Filter would drop a record
   * @return the record, a delete of its row, or null to drop the record
   */
  @Nullable R filter(R record, boolean dropsOn);

  /** Returns whether the predicate reads a column that this record's key lacks. */
  boolean dependsOnRow(R record);
}
