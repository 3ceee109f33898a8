package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.Step;
import java.util.AbstractList;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * What one event asks of its table. It holds no values: the event has been read once to check it,
 * and is read again as its row is sent, so that a batch's rows are never on the heap all at once.
 *
 * @param key null if the sink only inserts
 * @param version null unless it has one
 * @param folded the row, if it stands for several events, or is an update's former one
 */
@SuppressWarnings("ArrayRecordComponent") // Changes are never compared.
record Change(
    RowReader reader,
    Event event,
    Step.Kind kind,
    RowShape shape,
    @Nullable Object key,
    @Nullable Object version,
    @Nullable Object @Nullable [] folded) {
  Target target() {
    return reader.target();
  }

  @Nullable Object[] row() {
    return folded == null ? reader.row(event) : folded.clone();
  }

  /** The delete that must go before this change, which must be the last that was read. */
  @Nullable Change retraction() {
    return reader.retraction(this);
  }

  Change withRow(@Nullable Object[] row) {
    return new Change(reader, event, kind, shape, key, version, row);
  }

  /** The step for changes of one table, kind and shape. */
  static Step step(List<Change> alike, Step.Order order) {
    return step(alike, alike.get(0).shape, order);
  }

  /** The step for changes of one table and kind, in a shape that serves them all. */
  static Step step(List<Change> alike, RowShape shape, Step.Order order) {
    Change first = alike.get(0);
    RowReader reader = first.reader;
    Object[] sources =
        alike.stream().map(change -> change.folded == null ? change.event : change).toArray();
    List<@Nullable Object[]> rows =
        new AbstractList<>() {
          @Override
          public @Nullable Object[] get(int index) {
            return sources[index] instanceof Change several
                ? several.row()
                : reader.row((Event) sources[index]);
          }

          @Override
          public int size() {
            return sources.length;
          }
        };
    Target target = reader.target();
    return new Step(
        target.table(),
        first.kind,
        shape,
        target.key(),
        target.merging(),
        rows,
        order,
        keyRange(alike));
  }

  private static Step.@Nullable KeyRange keyRange(List<Change> changes) {
    if (!(changes.get(0).key instanceof Long)) {
      return null;
    }
    LongSummaryStatistics keys =
        changes.stream().mapToLong(change -> (Long) requireNonNull(change.key)).summaryStatistics();
    return new Step.KeyRange(keys.getMin(), keys.getMax());
  }
}
