package io.tenon.connect.core.stage;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.EnvelopeCopier;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.RowChange;
import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.record.Records;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/**
 * Retracts a row that an update moves across the predicate of a stage which changes topics or keys.
 *
 * <p>Take a router with the predicate {@code status = 'open'}. When an order closes, the update
 * bypasses the router, so the open order would stay in the routed table. This class emits the
 * delete for that table. Not thread-safe.
 */
final class RouterRetractor<R extends ConnectRecord<R>> {
  private final Predicate<R> appliesTo;
  private final Predicate<R> dependsOnRow;
  private final UnaryOperator<@Nullable R> transform;
  private final EnvelopeCopier envelopes = new EnvelopeCopier();

  RouterRetractor(
      Predicate<R> appliesTo, Predicate<R> dependsOnRow, UnaryOperator<@Nullable R> transform) {
    this.appliesTo = appliesTo;
    this.dependsOnRow = dependsOnRow;
    this.transform = transform;
  }

  /**
   * Returns the delete that must precede the record, or null if the row keeps its topic and key.
   *
   * @param applies whether the stage applies to this record
   */
  @Nullable R retraction(R record, boolean applies) {
    Object event = record.value();
    Operation operation = Envelope.operationOf(event);
    if (operation == null || !operation.isRowChange()) {
      return null;
    }
    BeforeImage image = BeforeImage.of(record, record.key(), event);
    if (image == BeforeImage.PARTIAL) {
      requireNoMove(record);
    }
    if (operation == Operation.DELETE || image != BeforeImage.WHOLE) {
      return null;
    }
    Object before = requireNonNull(Envelope.before(event));
    // Ask the predicate about the former row by presenting that row as a new one.
    Object former = envelopes.copy(event, RowChange.creation(Operation.CREATE, before), null);
    if (appliesTo.test(BeforeImage.unmark(Records.withValue(record, former))) == applies) {
      return null;
    }
    Object retraction = envelopes.copy(event, RowChange.retraction(before), null);
    R delete =
        BeforeImage.WHOLE.mark(Records.withValue(record, retraction), record.key(), retraction);
    // The delete takes the route that the former row took, which is the one the new row does not.
    R from = applies ? delete : transform.apply(delete);
    R to = applies ? transform.apply(record) : record;
    return from != null && to != null && hasSameTopicAndKey(from, to) ? null : from;
  }

  /**
   * Rejects an event with a partial before image if the stage would move its row. Nothing shows
   * whether the stage applied to the former row, and so which table holds it.
   */
  private void requireNoMove(R record) {
    if (ChainContext.current().destination().appliesChangelog() && dependsOnRow.test(record)) {
      R moved = transform.apply(record);
      if (moved != null && !hasSameTopicAndKey(record, moved)) {
        throw BeforeImage.missing(Operation.of(record.value()), "a router with a predicate", "");
      }
    }
  }

  private boolean hasSameTopicAndKey(R one, R other) {
    return Objects.equals(one.topic(), other.topic()) && Objects.deepEquals(one.key(), other.key());
  }
}
