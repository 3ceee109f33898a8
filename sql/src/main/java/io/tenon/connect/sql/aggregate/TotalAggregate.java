package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import org.jspecify.annotations.Nullable;

/** The state of one aggregate of one group. */
public interface TotalAggregate {
  /** Applies what a {@link PartialAggregate} has written. */
  void merge(BinaryInput partial, StoredMultiset values);

  /** Returns whether {@link #merge} writes to its multiset. */
  default boolean storesValues() {
    return false;
  }

  /** Adds the rows of another group of a stream, as when two sessions merge. */
  default void absorb(TotalAggregate other, StoredMultiset values, StoredMultiset othersValues) {
    BinaryOutput state = new BinaryOutput();
    other.write(state);
    merge(new BinaryInput(state.toByteArray()), values);
  }

  void write(BinaryOutput out);

  /** Gives a new instance the state that {@link #write} has written. */
  void read(BinaryInput state);

  /** Throws {@link AggregateOverflowException} if the result does not fit its type. */
  @Nullable Object result();
}
