package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.SourceTopics;
import io.tenon.connect.core.sink.evolution.TableEvolution;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.MergeFunction;
import io.tenon.connect.core.table.MergeSpec;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.StaleFlag;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Keys;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One description of a table, and all that this task has planned for it. */
public final class TargetTable {
  private static final int MAX_SHAPES = 1024;
  private static final BitSet NONE = new BitSet();

  private final Table table;
  private final List<Integer> key;
  private final int[] keyColumns;
  private final Table.@Nullable Versioning versioning;
  private final boolean upserts;
  private final boolean plainKey;
  private final boolean rowsInteract;
  private final RowShape keyShape;
  private final RowShape versionedKeyShape;
  private final MergeSpec mergeSpec;
  private final PreAggregator preAggregator;
  private final TableEvolution evolution;
  private final @Nullable VersionColumn versionColumn;
  private final BitSet nullWhenAbsent = new BitSet();
  private final BitSet nulledOnUpdate = new BitSet();
  private final Cache<ShapeKey, RowShape> shapes = Caches.bounded(MAX_SHAPES);
  private ShapeKey lastKey = new ShapeKey(NONE, NONE);
  private @Nullable RowShape lastShape;

  private record ShapeKey(BitSet mentioned, BitSet leftOut) {}

  TargetTable(Table table, SinkOptions options, SourceTopics topics) {
    this.table = table;
    upserts = options.upserts();
    key = TableKeys.of(table, options);
    versioning = upserts ? table.versioning() : null;
    keyColumns =
        (versioning == null ? key : versioning.identity())
            .stream().mapToInt(Integer::intValue).toArray();
    plainKey = key.stream().allMatch(column -> table.columns().get(column).plainEquality());
    // A unique key that includes the sink's key cannot be violated. Any other unique key makes rows
    // depend on one another.
    rowsInteract =
        table.rowsInteract()
            || table.uniqueKeys().stream().anyMatch(unique -> !unique.containsAll(key));
    BitSet keyBits = new BitSet();
    key.forEach(keyBits::set);
    keyShape = new RowShape(keyBits, NONE, NONE, NONE);
    mergeSpec = MergeSpecResolver.of(table, key, options);
    preAggregator = new PreAggregator(table, mergeSpec);
    evolution =
        new TableEvolution(
            table, key, stampedColumns(table, mergeSpec), options, topics::partitionsWhenAssigned);
    int version = versioning == null ? mergeSpec.version() : versioning.version();
    versionColumn = version < 0 ? null : new VersionColumn(table, version);
    BitSet withVersion = (BitSet) keyBits.clone();
    IntStream.of(mergeSpec.version()).filter(column -> column >= 0).forEach(withVersion::set);
    versionedKeyShape = new RowShape(withVersion, NONE, NONE, NONE);
    if (!options.upserts() || options.rows().nullsAbsentFields()) {
      planAbsentColumns(options);
    }
  }

  /**
   * Where an absent field means null, the null is written. That gives sparse records one shape, and
   * so one statement.
   */
  private void planAbsentColumns(SinkOptions options) {
    for (int i = 0; i < table.columns().size(); i++) {
      Column column = table.columns().get(i);
      if (!column.computed()) {
        nullWhenAbsent.set(i, !column.hasDefault());
        nulledOnUpdate.set(
            i,
            options.upserts()
                && column.hasDefault()
                && column.nullable()
                && mergeSpec.of(i) == MergeFunction.LAST);
      }
    }
  }

  /** The columns that the sink may fill itself. */
  private static BitSet stampedColumns(Table table, MergeSpec merges) {
    Table.Versioning appended = table.versioning();
    int staleFlag = StaleFlag.indexIn(table);
    BitSet stamped = new BitSet();
    for (int i = 0; i < table.columns().size(); i++) {
      stamped.set(
          i,
          i == merges.version()
              || i == staleFlag
              || i == table.rowId()
              || merges.of(i) == MergeFunction.COUNT
              || (appended != null && (i == appended.version() || i == appended.deleted())));
    }
    return stamped;
  }

  TableEvolution evolution() {
    return evolution;
  }

  public Table table() {
    return table;
  }

  public List<Integer> key() {
    return key;
  }

  /** Null unless rows are replaced by adding newer ones. */
  public Table.@Nullable Versioning versioning() {
    return versioning;
  }

  /** Only a table whose changes have versions has this column. */
  public VersionColumn versionColumn() {
    return requireNonNull(versionColumn);
  }

  /** Whether a delete must give this column. */
  boolean identifies(int column) {
    return (versioning == null ? key : versioning.identity()).contains(column);
  }

  RowShape deleteShape(boolean versioned) {
    return versioned ? versionedKeyShape : keyShape;
  }

  public MergeSpec mergeSpec() {
    return mergeSpec;
  }

  public PreAggregator preAggregator() {
    return preAggregator;
  }

  /** If so, a delete finds its row by all the columns of its shape. */
  public boolean hasNoKey() {
    return key.isEmpty();
  }

  public boolean upserts() {
    return upserts;
  }

  /** Whether Java's equality of keys agrees with the database's. */
  public boolean hasPlainKey() {
    return plainKey;
  }

  public boolean rowsInteract() {
    return rowsInteract;
  }

  /**
   * The shape of a row that mentions these columns. The first two arguments are not kept.
   *
   * @param leftOut the columns that stay as they are when the row does not mention them
   */
  RowShape shape(BitSet mentioned, BitSet unchanged, BitSet leftOut) {
    if (!unchanged.isEmpty()) {
      return newShape(mentioned, (BitSet) unchanged.clone(), leftOut);
    }
    if (lastShape == null
        || !mentioned.equals(lastKey.mentioned)
        || !leftOut.equals(lastKey.leftOut)) {
      lastKey = new ShapeKey((BitSet) mentioned.clone(), leftOut);
      lastShape = shapes.get(lastKey, same -> newShape(mentioned, NONE, leftOut));
    }
    return lastShape;
  }

  /**
   * A value that equals that of another row exactly when the rows have the same key, given {@link
   * #hasPlainKey}.
   */
  public Object identity(@Nullable Object[] row) {
    return Keys.identity(row, keyColumns);
  }

  /** A row with these fields, or null unless they identify a row of the table. */
  @Nullable Object @Nullable [] keyRow(FieldBindings.Binding[] bindings, List<Object> values) {
    @Nullable Object[] row = new Object[table.columns().size()];
    try {
      for (int i = 0; i < bindings.length; i++) {
        if (bindings[i].column() >= 0) {
          row[bindings[i].column()] = bindings[i].coercion().apply(values.get(i));
        }
      }
    } catch (BadRecordException fitsNoRow) {
      return null;
    }
    return IntStream.of(keyColumns).allMatch(column -> row[column] != null) ? row : null;
  }

  private RowShape newShape(BitSet mentioned, BitSet unchanged, BitSet leftOut) {
    BitSet written = (BitSet) nullWhenAbsent.clone();
    written.andNot(leftOut);
    written.or(mentioned);
    written.andNot(unchanged);
    BitSet nulled = (BitSet) nulledOnUpdate.clone();
    nulled.andNot(mentioned);
    nulled.andNot(leftOut);
    return new RowShape(written, nulled, unchanged, NONE);
  }
}
