package io.tenon.connect.transforms.select;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.changelog.BeforeImage;
import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.changelog.Destination;
import io.tenon.connect.core.changelog.EnvelopeCopier;
import io.tenon.connect.core.changelog.OnFiltered;
import io.tenon.connect.core.changelog.Operation;
import io.tenon.connect.core.changelog.RowChange;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.transforms.select.Placement.Place;
import io.tenon.connect.transforms.sql.Input;
import io.tenon.connect.transforms.sql.Projection;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * Runs a query on one change event. The query is applied to both the former and the new row, and
 * the results are the events that take a table from the one outcome to the other.
 */
final class EventQuery<R extends ConnectRecord<R>> {
  private static final String OR_DROP_DELETES =
      ", or " + QueryOptions.ON_DELETE + "=drop if no row is ever to be removed";

  private final Plan plan;
  private final EnvelopeCopier envelopes;
  private final R record;
  private final Reading reading;
  private final Object event;
  private final Operation operation;
  private final BeforeImage image;
  private final @Nullable Object before;
  private final Input former;
  private final boolean sendsDeletes;
  private final List<R> results = new ArrayList<>(1);

  /** Whether a row that is filtered out is deleted by a tombstone, and not by an event. */
  private boolean tombstones;

  EventQuery(Plan plan, EnvelopeCopier envelopes, R record, Reading reading) {
    this.plan = plan;
    this.envelopes = envelopes;
    this.record = record;
    this.reading = reading;
    event = reading.value().value();
    operation = Operation.of(event);
    image = BeforeImage.of(record, reading.key().value(), event);
    Object given = Rows.get(event, Envelope.BEFORE);
    before = Rows.isRow(given) ? given : null;
    former = new Input(record, reading.key(), Records.row(before));
    sendsDeletes = plan.dropped() != QueryOptions.Dropped.DELETES;
  }

  List<R> run() {
    if (operation == Operation.DELETE && !sendsDeletes) {
      return List.of();
    }
    List<Object> rows =
        operation == Operation.DELETE
            ? List.of()
            : plan.rows(reading.input(), Envelope.after(event));
    if (rows.isEmpty() && operation != Operation.DELETE) {
      OnFiltered onFiltered = plan.onFiltered().forEvent();
      if (onFiltered == OnFiltered.DROP || (onFiltered == OnFiltered.DELETE && !sendsDeletes)) {
        return List.of();
      }
      tombstones = onFiltered == OnFiltered.TOMBSTONE;
    }
    if (rows.isEmpty() && !canPlaceDelete()) {
      return List.of();
    }
    String clause = plan.placement().clauseReadingRow(reading.input());
    if (clause != null) {
      move(rows, clause);
    } else {
      changeInPlace(rows);
    }
    if (rows.isEmpty() && operation != Operation.DELETE) {
      results.replaceAll(delete -> plan.deleteOf(delete, reading));
    }
    return results;
  }

  /** A delete has another time and offset than its row had, and perhaps other headers. */
  private boolean canPlaceDelete() {
    String clause = plan.placement().clauseReadingPosition();
    if (clause == null) {
      return true;
    } else if (image == BeforeImage.ABSENT || skipsDeletes()) {
      return false;
    }
    throw QueryOptions.cannotPlaceDelete(clause, QueryOptions.ON_DELETE + "=drop");
  }

  /** Every row of the record's key goes to the same place. */
  private void changeInPlace(List<Object> rows) {
    Place place = plan.placement().of(record, reading.input());
    if (tombstones) {
      results.add(plan.withValue(record, place, null));
    } else if (plan.explodes()
        && sendsDeletes
        && RowChange.canFanOut(operation, image, "EXPLODE")) {
      RowChange.fanningOut(operation, formerRows(), rows).forEach(change -> add(change, place));
    } else {
      replace(rows, place, formerMatches() || image != BeforeImage.WHOLE);
    }
  }

  /** The former row went where its own values sent it, and is retracted there. */
  private void move(List<Object> rows, String clause) {
    Place place = rows.isEmpty() ? null : plan.placement().of(record, reading.input());
    if ((!sendsDeletes && !tombstones) || skipsDeletes()) {
      if (place != null) {
        replace(rows, place, true);
      }
      return;
    } else if (image == BeforeImage.PARTIAL) {
      throw BeforeImage.missing(operation, clause, OR_DROP_DELETES);
    }
    List<Object> formerRows = formerRows();
    Place formerPlace = formerRows.isEmpty() ? null : formerPlace();
    if (place != null && formerPlace != null && formerPlace.isSameAs(place)) {
      if (plan.explodes()) {
        RowChange.fanningOut(operation, formerRows, rows).forEach(change -> add(change, place));
      } else {
        replace(rows, place, true);
      }
      return;
    }
    requireFormerKey(formerPlace, clause);
    if (formerPlace != null && !formerPlace.lacksKey()) {
      formerRows.forEach(row -> add(RowChange.retraction(row), formerPlace));
    }
    rows.forEach(row -> add(RowChange.creation(operation, row), requireNonNull(place)));
  }

  /**
   * Placeholders may also have failed a condition, so a key of zeros or empty texts is refused even
   * then. A null is not, since a condition often leaves out just the rows that have no key.
   */
  private void requireFormerKey(@Nullable Place matching, String clause) {
    if (BeforeImage.mayOnlySeemWhole(record, event)) {
      Place place = matching == null ? formerPlace() : matching;
      SchemaAndValue key = place == null ? null : place.key();
      if (key != null
          && BeforeImage.hasOnlyPlaceholders(key.value())
          && (matching != null || !BeforeImage.hasOnlyNulls(key.value()))) {
        throw BeforeImage.missing(operation, clause, OR_DROP_DELETES);
      }
    }
  }

  /** The items apply to {@code before} too, or it would carry what they drop or mask. */
  private void replace(List<Object> rows, Place place, boolean keepsImage) {
    Projection items = plan.items();
    Object projected =
        before == null || items == null
            ? before
            : items.formerRow(former, image == BeforeImage.PARTIAL);
    RowChange.replacing(operation, keepsImage ? image : BeforeImage.ABSENT, projected, rows)
        .forEach(change -> add(change, place));
  }

  /** A former row that cannot be computed was a bad record, and has given no result. */
  private boolean formerMatches() {
    try {
      return image == BeforeImage.WHOLE && plan.where().test(former);
    } catch (BadRecordException neverWritten) {
      return false;
    }
  }

  private List<Object> formerRows() {
    Projection items = plan.items();
    if (!formerMatches()) {
      return List.of();
    } else if (items == null) {
      return List.of(requireNonNull(before));
    }
    try {
      return plan.explodes() ? items.rows(former) : List.of(items.formerRow(former, false));
    } catch (BadRecordException neverWritten) {
      return List.of();
    }
  }

  private @Nullable Place formerPlace() {
    try {
      return plan.placement().of(record, former);
    } catch (BadRecordException neverWritten) {
      return null;
    }
  }

  private void add(RowChange change, Place place) {
    if (tombstones) {
      results.add(plan.withValue(record, place, null));
      return;
    }
    boolean unchanged = change.isThatOf(event) && (plan.items() == null || change.after() != null);
    Object value = unchanged ? event : envelopes.copy(event, change, emptySchema(change));
    R result = unchanged ? plan.moved(record, place) : plan.withValue(record, place, value);
    if (plan.explodes()) {
      Query.countCopy(reading, result);
    }
    SchemaAndValue key = place.key() == null ? reading.key() : place.key();
    results.add(change.image().mark(result, key.value(), value));
  }

  private @Nullable Schema emptySchema(RowChange change) {
    Schema own =
        change.before() == null && change.after() == null ? EnvelopeCopier.rowSchema(event) : null;
    Projection items = plan.items();
    return own == null || items == null ? own : items.schemaOf(record, reading.key(), own);
  }

  private static boolean skipsDeletes() {
    return ChainContext.current().destination() == Destination.SKIPS_DELETES;
  }
}
