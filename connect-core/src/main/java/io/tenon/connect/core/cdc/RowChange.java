package io.tenon.connect.core.cdc;

import io.tenon.connect.core.value.Rows;
import org.jspecify.annotations.Nullable;

/**
 * The change of one row: a change event without its source, key and topic.
 *
 * @param after null in a delete
 * @param image says whether {@code before} holds the row's former values
 */
public record RowChange(
    Operation operation, @Nullable Object before, @Nullable Object after, BeforeImage image) {

  /** Returns the delete of a row whose values are known. */
  public static RowChange retraction(Object formerRow) {
    return new RowChange(Operation.DELETE, formerRow, null, BeforeImage.WHOLE);
  }

  /**
   * Returns the creation of a row under a key that had no row.
   *
   * @param cause the operation of the event that brought the row. A snapshot read stays a read
   */
  public static RowChange creation(Operation cause, Object row) {
    return new RowChange(
        cause == Operation.READ ? cause : Operation.CREATE, null, row, BeforeImage.ABSENT);
  }

  /** Returns whether the envelope already has this operation and these same row objects. */
  @SuppressWarnings("ReferenceEquality") // Comparing rows would cost more than copying the event.
  public boolean isSameAs(Object envelope) {
    return operation == Operation.of(envelope)
        && before == Rows.get(envelope, Envelope.BEFORE)
        && after == Rows.get(envelope, Envelope.AFTER);
  }
}
