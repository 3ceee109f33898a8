package io.tenon.connect.core.sink.append;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.KeyChange;
import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.sink.buffer.RecordBoundaries;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.StoredRows;
import io.tenon.connect.core.store.StoredRows.Newest;
import io.tenon.connect.core.table.Table;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Completes the writes to one table that leave large values out as unchanged, because an appended
 * row can keep nothing of an older one. Each takes the values of its key's earlier row, in the
 * batch or stored. After a change of key, it takes those that the delete of the old key has saved.
 *
 * <p>A write is skipped if its key already has a newer row, whose values may be later ones. So a
 * replay, an insert in doubt and a zombie task all repeat a row exactly or not at all.
 */
final class UnchangedValues implements Segment.Source {
  private static final int FIRST_KEYS = 32;
  private static final int MAX_KEYS = 8_192;

  /** A segment holds its values on the heap, so its length follows the largest row read so far. */
  private static final long SEGMENT_BYTES = 16 << 20;

  private final StoredRows stored;
  private final Map<Object, EarlierRow> earlier = new HashMap<>();
  private final Map<String, EarlierRow> deleted = new HashMap<>();
  private int maxKeys = FIRST_KEYS;
  private long largestRow = 1;

  private record EarlierRow(Object version, boolean isDelete, Supplier<@Nullable Object[]> values) {
    static EarlierRow of(Newest row) {
      return new EarlierRow(row.version(), row.deleted(), row::values);
    }
  }

  UnchangedValues(StoredRows stored) {
    this.stored = stored;
  }

  static boolean concerns(TableChange change) {
    return change.needsEarlierRow() || (change.key() != null && change.record().savesValues());
  }

  @Override
  public Segment next(List<TableChange> changes, boolean errorsTolerated) {
    List<TableChange> part = changes.subList(0, lengthOfSegment(changes));
    Table table = part.get(0).target().table();
    read(table, part);
    Segment segment = new Segment();
    Map<String, @Nullable Object[]> toSave = new LinkedHashMap<>();
    for (TableChange change : part) {
      segment.length++;
      if (change.key() == null) {
        segment.rows.add(change);
      } else if (change.needsEarlierRow()) {
        complete(change, segment);
      } else {
        if (change.record().savesValues()) {
          save(change, toSave);
        }
        add(change, segment);
      }
      if (!errorsTolerated && !segment.refused.isEmpty()) {
        break;
      }
    }
    // A merge may remove a row as soon as its delete is stored.
    stored.save(table, toSave);
    return segment;
  }

  private int lengthOfSegment(List<TableChange> changes) {
    Set<Object> keys = new HashSet<>();
    int length = 0;
    while (length < changes.size() && keys.size() < maxKeys) {
      TableChange change = changes.get(length++);
      if (concerns(change)) {
        keys.add(change.record().keyChange() == null ? requireNonNull(change.key()) : change);
      }
    }
    return RecordBoundaries.KEPT.atLeast(changes, TableChange::record, length);
  }

  private void read(Table table, List<TableChange> part) {
    earlier.clear();
    deleted.clear();
    Set<@Nullable Object> inBatch = new HashSet<>();
    Map<Object, @Nullable Object[]> keys = new LinkedHashMap<>();
    Set<String> ids = new HashSet<>();
    BitSet columns = new BitSet();
    for (TableChange change : part) {
      if (inBatch.add(change.key()) && concerns(change)) {
        keys.put(requireNonNull(change.key()), change.row());
      }
      columns.or(change.shape().unchanged());
      KeyChange half = change.record().keyChange();
      if (half != null && concerns(change)) {
        ids.add(half.id());
        columns.or(stored.largeColumns(table));
        @Nullable Object[] other = half.deletes() ? null : change.otherKey();
        if (other != null && inBatch.add(change.target().identity(other))) {
          keys.put(change.target().identity(other), other);
        }
      }
    }
    Iterator<@Nullable Newest> rows =
        stored.newest(table, List.copyOf(keys.values()), columns).iterator();
    for (Object key : keys.keySet()) {
      Newest row = rows.next();
      if (row != null) {
        earlier.put(key, measured(row));
      }
    }
    stored.saved(table, ids).forEach((id, row) -> deleted.put(id, measured(row)));
    maxKeys =
        (int) Math.max(1, Math.min(Math.min(MAX_KEYS, 8L * maxKeys), SEGMENT_BYTES / largestRow));
  }

  private EarlierRow measured(Newest row) {
    largestRow = Math.max(largestRow, row.bytes());
    return EarlierRow.of(row);
  }

  private void complete(TableChange write, Segment segment) {
    EarlierRow own = earlier.get(write.key());
    if (own != null && isSuperseded(write, own)) {
      segment.skipped.add(write.record());
      return;
    }
    @Nullable Object[] values = write.record().keyChange() == null ? null : ofOldKey(write);
    if (values == null && own != null && !own.isDelete) {
      values = own.values.get();
    }
    if (values != null) {
      add(write.completedBy(values), segment);
    } else if (own != null && write.kind() == StatementBatch.Kind.UPDATE) {
      segment.skipped.add(write.record());
    } else {
      Table table = write.target().table();
      segment.refused.put(
          write,
          UnavailableValue.noEarlierRow(
              table.name(), write.shape().unchanged().stream().mapToObj(table.columnNames()::get)));
    }
  }

  /** A delete that takes its version from the row has the same version as the row's last write. */
  private static boolean isSuperseded(TableChange write, EarlierRow row) {
    Object version = requireNonNull(write.version());
    return row.isDelete
        ? !InsertBuilder.isBefore(row.version, version)
        : InsertBuilder.isBefore(version, row.version);
  }

  /** If the delete was skipped or refused, the old key still has its row. */
  private @Nullable Object @Nullable [] ofOldKey(TableChange create) {
    EarlierRow row = deleted.get(requireNonNull(create.record().keyChange()).id());
    @Nullable Object[] oldKey = row == null ? create.otherKey() : null;
    row = oldKey == null ? row : earlier.get(create.target().identity(oldKey));
    @Nullable Object[] values = row == null || row.isDelete ? null : row.values.get();
    return (values != null
            && create.shape().unchanged().stream().allMatch(column -> values[column] != null))
        ? values
        : null;
  }

  private void save(TableChange delete, Map<String, @Nullable Object[]> toSave) {
    String id = requireNonNull(delete.record().keyChange()).id();
    EarlierRow row = deleted.computeIfAbsent(id, first -> rowBefore(delete));
    // Another connector may have saved the row, and this one's tasks wait for a record of its own.
    toSave.put(id, row.values.get());
  }

  private EarlierRow rowBefore(TableChange delete) {
    EarlierRow row = earlier.get(delete.key());
    int columns = delete.target().table().columns().size();
    return row == null || row.isDelete || isSuperseded(delete, row)
        ? new EarlierRow(requireNonNull(delete.version()), false, () -> new Object[columns])
        : row;
  }

  private void add(TableChange change, Segment segment) {
    segment.rows.add(change);
    earlier.merge(
        requireNonNull(change.key()),
        new EarlierRow(
            requireNonNull(change.version()),
            change.kind() == StatementBatch.Kind.DELETE,
            change::row),
        (held, later) -> InsertBuilder.isBefore(later.version, held.version) ? held : later);
  }
}
