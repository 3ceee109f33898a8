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
 * Retracts a row when an update changes whether a stage appliesTo it, and the stage, such as a
 * router, gives the row another topic or key. For one thread.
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

  /** The delete that must go ahead of the record, or null if its row stays where it is. */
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

  /** With no former row it is not known whether the stage took it, and so which table has it. */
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
