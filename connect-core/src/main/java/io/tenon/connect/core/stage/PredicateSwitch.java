package io.tenon.connect.core.stage;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.changelog.BeforeImage;
import io.tenon.connect.core.changelog.EnvelopeCopier;
import io.tenon.connect.core.changelog.Operation;
import io.tenon.connect.core.changelog.RowChange;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Rows;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/**
 * Retracts a row when an update changes whether a stage takes it, and the stage, such as a router,
 * gives the row another topic or key. For one thread.
 */
final class PredicateSwitch<R extends ConnectRecord<R>> {
  private final Predicate<R> takes;
  private final UnaryOperator<@Nullable R> transform;
  private final EnvelopeCopier envelopes = new EnvelopeCopier();

  PredicateSwitch(Predicate<R> takes, UnaryOperator<@Nullable R> transform) {
    this.takes = takes;
    this.transform = transform;
  }

  /** The delete that must go ahead of the record, or null if its row stays where it is. */
  @Nullable R retraction(R record, boolean taken) {
    Object event = record.value();
    if (Envelope.kindOf(event) != Envelope.Kind.WRITE
        || BeforeImage.of(record, record.key(), event) != BeforeImage.WHOLE) {
      return null;
    }
    Object before = requireNonNull(Rows.get(event, Envelope.BEFORE));
    Object former =
        envelopes.copy(
            event, new RowChange(Operation.CREATE, null, before, BeforeImage.ABSENT), null);
    if (takes.test(BeforeImage.unmark(Records.withValue(record, former))) == taken) {
      return null;
    }
    Object retraction = envelopes.copy(event, RowChange.retraction(before), null);
    R delete =
        BeforeImage.WHOLE.mark(Records.withValue(record, retraction), record.key(), retraction);
    R from = taken ? delete : transform.apply(delete);
    R to = taken ? transform.apply(record) : record;
    boolean stays =
        from != null
            && to != null
            && Objects.equals(from.topic(), to.topic())
            && Objects.deepEquals(from.key(), to.key());
    return stays ? null : from;
  }
}
