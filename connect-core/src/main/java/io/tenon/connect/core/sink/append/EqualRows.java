package io.tenon.connect.core.sink.append;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.LazyRows;
import io.tenon.connect.core.store.StoredRows;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.Table;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds the row that each delete removes from a table whose source has no key: the oldest of its
 * partition's rows that equal it. The choice does not depend on how records are batched, so a
 * zombie task makes the same one.
 *
 * <p>A partition's changes are stored in order, and each leaves a row with its version. So the
 * highest stored version shows which changes have been applied, after a crash or an insert in
 * doubt.
 */
final class EqualRows implements Segment.Source {
  private static final int MAX_DELETES = 8_192;

  private final StoredRows.ByValue stored;

  EqualRows(StoredRows.ByValue stored) {
    this.stored = stored;
  }

  @Override
  public Segment next(List<TableChange> changes, boolean errorsTolerated) {
    Segment segment = new Segment();
    TableChange first = changes.get(0);
    BigInteger firstId = RowIdStamper.firstId(first.record().route.source());
    if (first.deletesAllRows()) {
      stored.deleteBefore(first.target().table(), firstId, versionOf(first));
      segment.length = 1;
      return segment;
    }
    List<TableChange> part = changes.subList(0, lengthOfSegment(changes));
    List<TableChange> deletes = part.stream().filter(TableChange::deletesEqualRow).toList();
    if (deletes.isEmpty()) {
      segment.rows.addAll(part);
      segment.length = part.size();
    } else {
      match(part, deletes, firstId, errorsTolerated, segment);
    }
    return segment;
  }

  private void match(
      List<TableChange> part,
      List<TableChange> deletes,
      BigInteger firstId,
      boolean errorsTolerated,
      Segment segment) {
    Table table = deletes.get(0).target().table();
    BitSet compared = comparedColumns(deletes.get(0));
    StoredRows.Matches found =
        stored.equalTo(
            table, firstId, compared, new LazyRows(deletes.size(), i -> deletes.get(i).row()));
    BufferedRecord refused = null;
    for (TableChange change : part) {
      if (refused != null && !refused.isOfSameRecord(change.record()) && !errorsTolerated) {
        break;
      }
      segment.length++;
      if (change.record().equals(refused)) {
        continue;
      } else if (versionOf(change) <= found.highestVersion()) {
        segment.skipped.add(change.record());
        continue;
      }
      @Nullable Object[] row = change.row();
      Deque<Object> ids = found.ids().get(stored.digest(table, compared, row));
      if (!change.deletesEqualRow()) {
        segment.rows.add(change);
        if (ids != null) {
          ids.add(requireNonNull(change.key()));
        }
      } else if (ids == null || ids.isEmpty()) {
        refused = change.record();
        segment.refused.put(change, BeforeImage.noEqualRow(table.name()));
      } else {
        segment.rows.add(deleteOf(ids.remove(), change, row));
      }
    }
  }

  /** A segment's deletes compare the same columns, and all its earlier inserts have those. */
  private static int lengthOfSegment(List<TableChange> changes) {
    TopicPartition partition = changes.get(0).record().route.source();
    Set<RowShape> inserted = new HashSet<>();
    RowShape compared = null;
    int deletes = 0;
    for (int i = 0; i < changes.size(); i++) {
      TableChange change = changes.get(i);
      if (!change.record().route.source().equals(partition) || change.deletesAllRows()) {
        return i;
      } else if (!change.deletesEqualRow()) {
        inserted.add(change.shape());
      } else if (++deletes > MAX_DELETES
          || (compared != null && !compared.equals(change.shape()))
          || inserted.stream().anyMatch(shape -> lacksAny(shape, change.shape()))) {
        return i;
      } else {
        compared = change.shape();
      }
    }
    return changes.size();
  }

  private static boolean lacksAny(RowShape insert, RowShape delete) {
    return !delete.written().stream().allMatch(insert.written()::get);
  }

  private static BitSet comparedColumns(TableChange delete) {
    Table table = delete.target().table();
    Table.Versioning versioning = requireNonNull(table.versioning());
    BitSet columns = (BitSet) delete.shape().written().clone();
    IntStream.of(table.rowId(), versioning.version(), versioning.deleted()).forEach(columns::clear);
    return columns;
  }

  private static TableChange deleteOf(Object id, TableChange delete, @Nullable Object[] row) {
    Table table = delete.target().table();
    row[table.rowId()] = id;
    row[requireNonNull(table.versioning()).deleted()] = RowIdStamper.flag(table, 1);
    return new TableChange(
        delete.assembler(),
        delete.record(),
        delete.kind(),
        delete.shape(),
        id,
        delete.version(),
        row);
  }

  private static long versionOf(TableChange change) {
    return ((Number) requireNonNull(change.version())).longValue();
  }
}
