package io.tenon.connect.core.stage;

import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.predicates.Predicate;
import org.jspecify.annotations.Nullable;

/** A predicate that judges the row of a plain record or of a change event. */
public interface RowPredicate<R extends ConnectRecord<R>> extends Predicate<R> {
  /**
   * Takes the place of Kafka's Filter in a stage. Filter can only drop a record, which would leave
   * a row that stops matching in the target.
   *
   * @param dropsOn the result of the predicate on which Filter would drop a record
   * @return the record, a delete of its row, or null
   */
  @Nullable R filter(R record, boolean dropsOn);

  /** Whether the predicate reads a column that this record's key lacks. */
  boolean dependsOnRow(R record);
}
