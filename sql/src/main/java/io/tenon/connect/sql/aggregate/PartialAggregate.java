package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryOutput;

/** The net effect of some changes on one aggregate of one group. */
public interface PartialAggregate {
  /**
   * Adds a row, or retracts one that was added before, perhaps to an earlier partial aggregate.
   *
   * @param argument what {@link Aggregator#argument} gave for the row
   * @param weight 1 to add, and -1 to retract
   */
  void add(Object argument, int weight);

  void write(BinaryOutput out);
}
