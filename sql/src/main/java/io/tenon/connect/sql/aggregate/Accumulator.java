package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;

/** An aggregate whose state has the same form as its partial aggregate, such as a sum. */
interface Accumulator extends PartialAggregate, TotalAggregate {
  /** Adds what another instance has written to this one. */
  @Override
  void read(BinaryInput state);

  @Override
  default void merge(BinaryInput partial, StoredMultiset values) {
    read(partial);
  }
}
