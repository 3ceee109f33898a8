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
 * @param key null unless the change is an upsert, or a delete among upserts
 * @param version null unless the table is versioned
 */
record Change(
    RowReader reader,
    Event event,
    Step.Kind kind,
    RowShape shape,
    @Nullable Object key,
    @Nullable Object version) {

  Target target() {
    return reader.target();
  }

  /** The step for changes of one table, kind and shape. */
  static Step step(List<Change> alike, Step.Order order) {
    return step(alike, alike.get(0).shape, order);
  }

  /** The step for changes of one table and kind, in a shape that serves them all. */
  static Step step(List<Change> alike, RowShape shape, Step.Order order) {
    Change first = alike.get(0);
    RowReader reader = first.reader;
    Event[] events = alike.stream().map(Change::event).toArray(Event[]::new);
    List<@Nullable Object[]> rows =
        new AbstractList<>() {
          @Override
          public @Nullable Object[] get(int index) {
            return reader.row(events[index]);
          }

          @Override
          public int size() {
            return events.length;
          }
        };
    return new Step(
        reader.target().table(),
        first.kind,
        shape,
        reader.target().key(),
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
