package io.tenon.connect.core.join;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.EnvelopeCopier;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.RowChange;
import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.changelog.FilteredRow;
import io.tenon.connect.core.changelog.OnFiltered;
import io.tenon.connect.core.changelog.Retractions;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.FieldPath;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Rows;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Builds the output records for a record whose matches are known. Both rows of a change event are
 * joined, so that later steps can retract the former row. For use by one thread.
 */
final class JoinedRecords {
  private static final String STEP = "multiple.matches=each";

  private final JoinOptions options;
  private final LookupTable table;
  private final boolean fansOut;
  private final List<FieldPath> paths;
  private final EnvelopeCopier envelopes = new EnvelopeCopier();

  JoinedRecords(JoinOptions options, LookupTable table) {
    this.options = options;
    this.table = table;
    paths = options.on().stream().map(condition -> FieldPath.parse(condition.path())).toList();
    fansOut = options.matches() == JoinOptions.Matches.EACH;
  }

  /**
   * Returns the output records, or throws {@link BadRecordException}.
   *
   * @param output null until the join has met its first record with a row
   */
  <R extends ConnectRecord<R>> List<R> of(
      R given, LookupRequest request, @Nullable JoinOutput output) {
    R record = FilteredRow.map(given, row -> unmatched(row, requireNonNull(output)));
    if (request.rejection != null) {
      throw request.rejection;
    } else if (request.beforeImage != null) {
      return ofEvent(record, request, request.beforeImage, requireNonNull(output));
    } else if (request.row == null) {
      boolean spared =
          fansOut && record.value() == null && ChainContext.current().canDropTombstone(record);
      return spared ? List.of() : List.of(record);
    } else if (fansOut && ChainContext.current().isUnwrappedRow(record)) {
      throw ChainContext.unwrappedTooEarly(STEP);
    }
    Object plain = request.row;
    JoinOutput bound = requireNonNull(output);
    List<Object> rows = rows(plain, request, bound);
    if (rows.isEmpty()) {
      return options
          .onFiltered()
          .forPlainRecord(
              record,
              paths.stream().noneMatch(path -> path.isAbsentFrom(plain)),
              () ->
                  FilteredRow.attach(
                      Records.withValue(record, null), () -> unmatched(plain, bound)));
    }
    return rows.size() == 1
        ? List.of(Records.withValue(record, rows.get(0)))
        : rows.stream().map(row -> Records.withValue(record, row)).toList();
  }

  private <R extends ConnectRecord<R>> List<R> ofEvent(
      R record, LookupRequest request, BeforeImage stated, JoinOutput output) {
    Object event = record.value();
    Operation operation = Operation.of(event);
    List<Object> rows = request.row == null ? List.of() : rows(request.row, request, output);
    if (rows.isEmpty() && operation != Operation.DELETE) {
      OnFiltered onFiltered = options.onFiltered().forChangeEvent();
      if (onFiltered != OnFiltered.DELETE) {
        return onFiltered == OnFiltered.DROP ? List.of() : List.of(Records.withValue(record, null));
      }
    }
    Schema schema = output.schemaOf(Envelope.rowSchema(event));
    R origin =
        rows.isEmpty() && operation != Operation.DELETE
            ? FilteredRow.attach(record, () -> unmatched(request.row, output))
            : record;
    List<R> results = new ArrayList<>(1);
    for (RowChange change : changes(event, request, stated, rows, output)) {
      Object joined = envelopes.copy(event, change, schema);
      results.add(change.image().mark(Records.withValue(origin, joined), record.key(), joined));
    }
    return results;
  }

  private List<RowChange> changes(
      Object event,
      LookupRequest request,
      BeforeImage stated,
      List<Object> rows,
      JoinOutput output) {
    Operation operation = Operation.of(event);
    Object before = Envelope.before(event);
    List<Object> formerRows =
        stated == BeforeImage.WHOLE
            ? formerRows(
                requireNonNull(before), request.former == null ? request : request.former, output)
            : List.of();
    if (fansOut && Retractions.retractsFanOut(operation, stated, STEP)) {
      return Retractions.fanOut(operation, formerRows, rows);
    }
    // A former row with no match now may still have been joined earlier, if its match has since
    // been deleted, as in a cascade. So a delete, and a destination that keeps rows, get the former
    // row. An update that goes to a topic does not, since the row may never have passed the join.
    boolean hidden =
        operation != Operation.DELETE && !ChainContext.current().destination().appliesChangelog();
    BeforeImage image =
        stated == BeforeImage.WHOLE && formerRows.isEmpty() && hidden ? BeforeImage.ABSENT : stated;
    Object former = formerRows.isEmpty() ? unmatched(before, output) : formerRows.get(0);
    return Retractions.inPlace(operation, image, former, rows);
  }

  /** Returns no rows if the former row is a bad record, because it then gave no output earlier. */
  private List<Object> formerRows(Object before, LookupRequest request, JoinOutput output) {
    try {
      return request.rejection == null ? rows(before, request, output) : List.of();
    } catch (BadRecordException neverJoined) {
      return List.of();
    }
  }

  /**
   * Adds the join's fields as nulls, so that a row that is not joined has the same fields as a row
   * that is.
   */
  private static @Nullable Object unmatched(@Nullable Object before, JoinOutput output) {
    try {
      return before != null && Rows.isRow(before) ? output.join(before, List.of()) : null;
    } catch (BadRecordException hasThemAlready) {
      return before;
    }
  }

  private List<Object> rows(Object row, LookupRequest request, JoinOutput output) {
    List<@Nullable Object[]> matches = request.matches;
    if (matches.size() > 1 && options.matches() == JoinOptions.Matches.FAIL) {
      throw new BadRecordException(
          "several rows of "
              + table.signature().table()
              + " match; join on columns that are unique, or set multiple.matches");
    } else if (matches.size() > LookupTable.MAX_ROWS) {
      throw LookupTable.tooManyRows();
    } else if (matches.isEmpty() && options.inner()) {
      return List.of();
    } else if (!fansOut || matches.size() <= 1) {
      return List.of(output.join(row, matches));
    }
    List<Object> rows = new ArrayList<>(matches.size());
    for (int i = 0; i < matches.size(); i++) {
      rows.add(output.join(row, matches.subList(i, i + 1)));
    }
    return rows;
  }
}
